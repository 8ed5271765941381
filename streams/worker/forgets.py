"""Telling a repeated `forget` from a new one, when all else of the user is gone."""

from ...models.contract.events import Forget
from ...models.mail.words import digest
from ...state.store import Store
from ..kafka.records import Record

REMEMBERED_SECONDS = 366 * 86_400


async def find_repeats(store: Store, records: list[Record]) -> None:
    """The same record, read again after a loss of state, is no repeat."""
    for record in _forgets(records):
        record.repeat = await store.note(_name(record)) not in (None, _place(record))


async def note(store: Store, records: list[Record]) -> None:
    for record in _forgets(records):
        if not record.repeat and not await store.note(_name(record)):
            await store.set_notes({_name(record): _place(record)}, REMEMBERED_SECONDS)


def _forgets(records: list[Record]) -> list[Record]:
    """A run of records has only forgets, or none."""
    return records if records and isinstance(records[0].event, Forget) else []


def _name(record: Record) -> str:
    assert record.event is not None
    return f"forget-{digest(f'{record.event.user} {record.event.time.timestamp()}'):x}"


def _place(record: Record) -> bytes:
    return b"%d %d %d" % (record.partition, record.offset, record.millis)
