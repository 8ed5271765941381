"""Between the IMAP bridges and Kafka: their events out, and their users' lists back."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

import click

from ..models.contract.events import Event, Message
from ..sources.imap.feed import Publish
from ..sources.imap.refusals import Undelivered
from ..state.errors import ServiceError
from ..streams.client import Client, Update
from ..streams.kafka.producer import TooLarge
from .bridges import Bridges
from .inputs import printable

RESUBSCRIBE_SECONDS = 2


def publisher(client: Client) -> Publish:
    def publish(events: Sequence[Event]) -> None:
        try:
            if not _fits(client, events):
                for event in events:  # those that Kafka already has are repeats, which are safe
                    _publish_what_fits(client, event)
        except ServiceError as error:
            raise Undelivered(str(error)) from None

    return publish


def _fits(client: Client, events: Sequence[Event]) -> bool:
    try:
        client.publish_all(events)
    except TooLarge:
        return False
    return True


def _publish_what_fits(client: Client, event: Event) -> None:
    """Trying again would never help, and would hold up all the mail behind it."""
    if _fits(client, [event]):
        return
    name, outcome = f"a {event.type} event", "it is skipped"
    if isinstance(event, Message):
        name = event.id
        if _fits(client, [event.model_copy(update={"body": "", "headers": {}})]):
            outcome = "it went without its body and extra headers"
    line = f"{event.user}: {name} is larger than Kafka takes, so {outcome}"
    print(printable(line), file=sys.stderr, flush=True)


def subscribe(bridges: Bridges, client: Client) -> set[str] | None:
    """Hand each list to the bridges from now on, and give the users who have one at present."""
    only = next(iter(bridges.feeds)) if len(bridges.feeds) == 1 else None

    def current(batches: Iterator[list[Update]]) -> set[str]:
        records = {update.user: update.record for update in next(batches)}
        for user, feed in bridges.feeds.items():
            if user in records or feed.ranking:
                bridges.take(user, records.get(user))
        return set(records)

    def keep_up(batches: Iterator[list[Update]]) -> None:
        while True:
            with suppress(ServiceError):
                for batch in takewhile(lambda _: not bridges.stopped.is_set(), batches):
                    for update in batch:
                        bridges.take(update.user, update.record)
            if bridges.stopped.wait(RESUBSCRIBE_SECONDS):
                return
            with suppress(ServiceError):
                current(batches := client.batches(only))

    batches = client.batches(only)
    try:
        return current(batches)
    except ServiceError as error:
        click.echo(f"{error}. Until it does, a `forget` goes unseen.", err=True)
        return None
    finally:
        threading.Thread(target=keep_up, args=(batches,), daemon=True).start()
