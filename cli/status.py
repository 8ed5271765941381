"""`inboxrank status`."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ..models.settings import DAY, Settings
from ..streams.connection import Connection
from .inputs import printable
from .options import options

if TYPE_CHECKING:
    from ..models.contract.status import Status
    from ..streams.status import Report


@click.command()
@click.argument("user", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options(Connection, "connection")
@options(Settings, "settings")
def command(user: str | None, as_json: bool, connection: Connection, settings: Settings) -> None:
    """Show the connections, the lag and what is missing, and with USER what is known of them.

    The exit status is 1 if a server does not answer or the user is unknown.
    """
    import asyncio

    from ..streams.status import inspect

    connection.require_state()
    if not connection.redis:
        raise click.ClickException("Nothing is kept without Redis: set --redis, and --broker")
    report = asyncio.run(inspect(connection, settings, user and user.strip().lower()))
    if as_json:
        known = report.user and report.user.model_dump(mode="json")
        click.echo(json.dumps(vars(report) | {"user": known}))
    else:
        for name, text in _rows(report):
            click.echo(printable(f"{name:<14}{text}"))
    if report.errors:
        raise click.ClickException(printable("; ".join(report.errors)))


def _rows(report: "Report") -> Iterator[tuple[str, str]]:
    if report.kafka:
        yield "Kafka", report.kafka
    if report.redis:
        yield "Redis", report.redis
    if report.partitions is not None:
        yield "Workers", f"{report.workers} on {report.partitions} partitions, lag {report.lag:,}"
        yield "Trainers", f"{report.trainers}, lag {report.trainer_lag:,}"
        yield "Dead letters", f"{report.dead_letters:,}"
    if report.users is not None:
        yield "Users", f"{report.users:,}"
    if report.user:
        yield from _user_rows(report.user)
    for sentence in report.missing + (report.user.missing if report.user else []):
        yield "Missing", sentence


def _user_rows(user: "Status") -> Iterator[tuple[str, str]]:
    yield "User", f"{user.user}, list {user.sequence:,} as of {user.as_of:%Y-%m-%d %H:%M} UTC"
    yield "Mail", f"{user.received:,} received, {user.sent:,} sent, {user.answers:,} answered"
    yield "Graph", f"{user.contacts:,} contacts, {user.edges:,} edges"
    yield "Waiting", f"{user.waiting_replies:,} replies, {user.waiting_follow_ups:,} follow-ups"
    yield "Feedback", f"{user.labels:,} labels, {len(user.rules):,} rules"
    if user.model_trained_at:
        age = (user.as_of - user.model_trained_at).total_seconds() / DAY
        yield "Model", f"version {user.model_version}, {age:.1f} days old by the user's clock"
    if (quality := user.quality).answers:
        yield "Quality", f"MRR {quality.mrr:.2f}, against {quality.newest_mrr:.2f} newest first"
