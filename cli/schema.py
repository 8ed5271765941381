"""`inboxrank schema`."""

import json

import click


@click.command()
@click.argument(
    "document", type=click.Choice(["events", "rankings", "verdicts", "asyncapi"]), default="events"
)
@click.option(
    "--prefix", envvar="INBOXRANK_PREFIX", default="mail", help="Namespace of AsyncAPI's topics."
)
def command(document: str, prefix: str) -> None:
    """Print the JSON Schema of events (the default), rankings or verdicts, or the AsyncAPI."""
    from ..models.contract import schema

    documents = {
        "events": schema.event_schema,
        "rankings": schema.ranking_schema,
        "verdicts": schema.verdict_schema,
        "asyncapi": lambda: schema.asyncapi(prefix),
    }
    click.echo(json.dumps(documents[document](), indent=2))
