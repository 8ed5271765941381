"""The `inboxrank` command. A subcommand's module is imported only when it is run."""

from importlib import import_module
from typing import Any

import click

from ..state.errors import ServiceError

COMMANDS = {
    "demo": "Stream an invented company's mail through the embedded service.",
    "replay": "Stream mail in time order: embedded, or to the broker if one is set.",
    "convert": "Print mail as events, in JSON Lines.",
    "worker": "Rank the events on Kafka.",
    "trainer": "Refresh graph features and retrain each user's SVMs.",
    "watch": "Follow the lists in the terminal.",
    "serve": "Serve the HTTP API and the live page.",
    "imap": "Follow IMAP accounts, and optionally mark their top items.",
    "evaluate": "Compare the rankers on real mail and write a report.",
    "train-prior": "Rebuild the prior that the default ranker ships with.",
    "train-reader": "Rebuild the model that reads what mail asks, promises and settles.",
    "status": "Show the health of the service, or what it knows of a user.",
    "export": "Print all that is kept of a user.",
    "revoke": "End a user's tokens and links.",
    "forget": "Erase a user, and end their tokens.",
    "dead-letters": "List rejected events, or send them again.",
    "schema": "Print the JSON Schema or the AsyncAPI document.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f".{cmd_name.replace('-', '_')}", __package__).command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ServiceError as error:
            raise click.ClickException(str(error)) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="inboxrank")
def main() -> None:
    """Rank e-mail by what needs you next.

    Each setting is also a variable: --broker is INBOXRANK_BROKER.
    """
