"""Flags and environment variables, generated from a dataclass of settings."""

import functools
from collections.abc import Callable, Collection
from dataclasses import Field, fields
from typing import Any, Literal, get_args, get_origin

import click

Command = Callable[..., Any]


def options(cls: type[Any], name: str, only: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command a flag for each field of `cls`, and pass it the instance as `name`."""
    chosen = [field for field in fields(cls) if not only or field.name in only]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**values: Any) -> Any:
            instance = cls(**{field.name: values.pop(field.name) for field in chosen})
            return command(**values, **{name: instance})

        for field in reversed(chosen):
            gathered = _option(field)(gathered)
        return gathered

    return decorate


def _option(field: Field[Any]) -> Callable[[Command], Any]:
    flag = field.name.replace("_", "-")
    return click.option(
        f"--{flag}/--no-{flag}" if field.type is bool else f"--{flag}",
        field.name,
        type=_kind(field),
        default=field.default,
        envvar=f"INBOXRANK_{field.name.upper()}",
        callback=_readable_prior if field.name == "prior" else None,
        help=field.metadata["help"],
        show_default=True,
    )


def _kind(field: Field[Any]) -> Any:
    if get_origin(field.type) is Literal:
        return click.Choice(get_args(field.type))
    kind = next(iter(get_args(field.type)), field.type)
    ranged = {int: click.IntRange, float: click.FloatRange}.get(kind)
    return ranged(field.metadata["low"], field.metadata["high"]) if ranged else kind


def _readable_prior(_context: click.Context, _parameter: click.Parameter, path: str | None) -> Any:
    if path:
        from ..models.mailbox import Mailbox
        from ..models.settings import Settings

        try:
            Mailbox("", Settings(prior=path))
        except (OSError, ValueError, KeyError) as error:
            raise click.BadParameter(f"not a prior from `train-prior`: {error}") from None
    return path
