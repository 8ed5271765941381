"""Prints docs/settings.md from the dataclasses that make the flags."""

from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from inboxrank.cli.main import main
from inboxrank.models.settings import Settings
from inboxrank.streams.connection import Connection
from inboxrank.streams.runtime.settings import ProcessSettings
from inboxrank.web.site import Site

INTRODUCTION = """\
# Settings

<!-- Generated from the code by `make docs`. -->

Each setting is a flag and an environment variable: `--keep-days` is `INBOXRANK_KEEP_DAYS`. The flag
wins. A value out of range is refused at the start. Flags of a single command are in
`inboxrank COMMAND --help`.

Give the workers, the trainer and `serve` the same connection and ranking settings."""

SECTIONS = {
    "Connection": Connection,
    "Ranking": Settings,
    "Long-running processes": ProcessSettings,
    "The page and API": Site,
}


def page() -> str:
    return "\n\n".join([INTRODUCTION, *(_section(*entry) for entry in SECTIONS.items())])


def _section(title: str, cls: type[Any]) -> str:
    context, names = click.Context(main), set(cls.__pydantic_fields__)
    takers = []
    for name in main.list_commands(context):
        command = main.get_command(context, name)
        taken = {p.name for p in command.params if p.envvar} & names if command else set()
        if len(taken) > 1:
            takers.append(f"`{name}`" if taken == names else f"`{name}` (some)")
    rows = "\n".join(_row(*field) for field in cls.__pydantic_fields__.items())
    table = f"| Flag | Default | Values | Meaning |\n| --- | --- | --- | --- |\n{rows}"
    return f"## {title}\n\nTaken by {', '.join(takers)}.\n\n{table}"


def _row(name: str, field: FieldInfo) -> str:
    flag, default = f"`--{name.replace('_', '-')}`", field.default
    low, high = (
        next((getattr(limit, side) for limit in field.metadata if hasattr(limit, side)), None)
        for side in ("ge", "le")
    )
    if field.annotation is bool:
        default, values = "on" if default else "off", f"`--no-{flag[3:]} turns it off"
    elif get_origin(field.annotation) is Literal:
        values = ", ".join(f"`{choice}`" for choice in get_args(field.annotation))
    elif low is not None:
        values = f"{low:g} or more" if high is None else f"{low:g} to {high:g}"
    else:
        values = ""
    shown = "none" if default is None else f"`{default}`"
    return f"| {flag} | {shown} | {values} | {field.description} |"


if __name__ == "__main__":
    print(page())
