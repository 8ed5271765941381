"""The `--state-dir` option, of every command that keeps something on this machine."""

import os
from pathlib import Path

import click


def _default() -> Path:
    return Path(os.getenv("XDG_STATE_HOME") or Path.home() / ".local/state") / "inboxrank"


state_dir_option = click.option(
    "--state-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=_default,
    envvar="INBOXRANK_STATE_DIR",
    help="The folder for what is kept on this machine.  [default: ~/.local/state/inboxrank]",
)
"""Passes a `Path` as `state_dir`. Whoever first writes there makes the folder."""
