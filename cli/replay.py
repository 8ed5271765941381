"""`inboxrank replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..models.settings import Settings
from ..streams.connection import Connection
from ..web.site import Site
from .inputs import mail_options, report
from .options import options, was_given
from .state_dir import state_dir_option

if TYPE_CHECKING:
    from ..sources import Mail

OUTPUT = click.Path(dir_okay=False, writable=True, allow_dash=True)


@click.command()
@click.option(
    "--speed",
    type=click.FloatRange(min=0.001),
    help="Seconds of mail for each real second: 3600 is an hour a second. [default: no waiting]",
)
@click.option("--rankings", type=OUTPUT, help="Write the records as JSON Lines. - is stdout.")
@click.option("--every-event", is_flag=True, help="Publish exactly one list after each event.")
@click.option("--contacts", type=OUTPUT, help="At the end, write each contact's social features.")
@click.option("--no-training", is_flag=True, help="Leave out the trainer: no clusters or SVMs.")
@click.option("--web", is_flag=True, help="Show the stream on the live page, and keep your triage.")
@click.option("--no-keep", is_flag=True, help="With --web, start from nothing and keep nothing.")
@state_dir_option
@mail_options
@options(Settings, "settings")
@options(Connection, "connection")
@options(Site, "site")
def command(
    mail: "Mail",
    speed: float | None,
    no_keep: bool,
    state_dir: Path,
    settings: Settings,
    connection: Connection,
    site: Site,
    **embedded: Any,
) -> None:
    """Stream mail in time order: embedded, or published to the broker if one is set.

    PATH is an mbox, a Maildir, .eml files, the Enron corpus, an archive of any of them, or an
    events file (- is standard input). Beside a broker, the workers' settings shape the lists.
    """
    from ..streams.runtime.process import tune

    tune()
    from . import replaying
    from .kept_replay import folder_for

    chosen = click.get_current_context().params
    paths: tuple[Path, ...] = chosen["paths"]
    if connection.broker:
        if given := [name.replace("_", "-") for name, value in embedded.items() if value]:
            raise click.UsageError(
                f"--{given[0]} is for an embedded replay, and a broker is set. Add --broker '', "
                "or use `inboxrank watch` or `inboxrank serve`"
            )
        replaying.to_broker(mail, speed, connection)
    else:
        _refuse_overwriting(paths, embedded["rankings"], embedded["contacts"])
        # Records are of a whole replay, so one that writes them starts from nothing.
        keeps = embedded["web"] and not (no_keep or connection.redis or embedded["rankings"])
        choices = (chosen[name] for name in ("user", "since", "until"))
        run = replaying.Run(
            speed=speed,
            from_pipe=Path("-") in paths,
            whole_lists=was_given("top"),
            state_dir=folder_for(state_dir, paths, *choices) if keeps else None,
            **embedded,
        )
        replaying.embedded(mail, run, settings, connection, site)
    report(mail)


def _refuse_overwriting(inputs: tuple[Path, ...], *outputs: str | None) -> None:
    taken = {path.resolve() for path in inputs if path != Path("-")}
    for output in filter(None, outputs):
        if (path := Path(output).resolve()) in taken:
            raise click.UsageError(f"{output} is named twice, and would be overwritten")
        taken.add(path)
