"""Flags and environment variables, generated from a dataclass of settings."""

import functools
from collections.abc import Callable, Collection
from typing import Any, Literal, get_args, get_origin

import click
from click.core import ParameterSource
from pydantic import ValidationError
from pydantic.fields import FieldInfo

Command = Callable[..., Any]


def options(
    cls: type[Any], name: str, only: Collection[str] = (), **renamed: str
) -> Callable[[Command], Command]:
    """Give a command a flag for each field of `cls`, and pass it the instance as `name`.

    A field whose flag the command has another use for is `renamed`. Its variable stays.
    """
    fields: dict[str, FieldInfo] = cls.__pydantic_fields__
    chosen = {field: renamed.get(field, field) for field in fields if not only or field in only}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**values: Any) -> Any:
            try:
                instance = cls(**{field: values.pop(chosen[field]) for field in chosen})
            except ValidationError as error:
                problem = error.errors()[0]
                flag = f"'--{flag_of(chosen[str(problem['loc'][0])])}'"
                raise click.BadParameter(problem["msg"].lower(), param_hint=flag) from None
            return command(**values, **{name: instance})

        for field in reversed(chosen):
            gathered = _option(field, chosen[field], fields[field])(gathered)
        return gathered

    return decorate


def was_given(parameter: str) -> bool:
    """Whether the user set it, by its flag or its variable."""
    source = click.get_current_context().get_parameter_source(parameter)
    return source is not ParameterSource.DEFAULT


def flag_of(name: str) -> str:
    return name.replace("_", "-")


def _option(name: str, parameter: str, field: FieldInfo) -> Callable[[Command], Any]:
    flag = flag_of(parameter)
    return click.option(
        f"--{flag}/--no-{flag}" if field.annotation is bool else f"--{flag}",
        parameter,
        type=_kind(field.annotation),
        default=field.default,
        envvar=f"INBOXRANK_{name.upper()}",
        callback=_readable_prior if name == "prior" else None,
        help=field.description,
        show_default=True,
    )


def _kind(annotation: Any) -> Any:
    if get_origin(annotation) is Literal:
        return click.Choice(get_args(annotation))
    return next(iter(get_args(annotation)), annotation)


def _readable_prior(_context: click.Context, _parameter: click.Parameter, path: str | None) -> Any:
    if path:
        from ..models.mailbox import Mailbox
        from ..models.settings import Settings

        try:
            Mailbox("", Settings(prior=path)).listing()
        except (OSError, ValueError, KeyError) as error:
            raise click.BadParameter(f"not a prior from `train-prior`: {error}") from None
    return path
