"""`inboxrank schema`."""

import json

import click


@click.command()
@click.argument("document", type=click.Choice(["events", "rankings", "asyncapi"]), default="events")
@click.option(
    "--prefix", envvar="INBOXRANK_PREFIX", default="mail", help="Namespace of AsyncAPI's topics."
)
def command(document: str, prefix: str) -> None:
    """Print the JSON Schema of events (the default) or of rankings, or the AsyncAPI document."""
    from ..models.contract import schema

    if document == "asyncapi":
        content = schema.asyncapi(prefix)
    else:
        content = schema.event_schema() if document == "events" else schema.ranking_schema()
    click.echo(json.dumps(content, indent=2))
