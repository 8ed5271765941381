"""The state that `replay --web` keeps, apart for each input."""

from array import array
from collections.abc import AsyncIterator, Collection, Iterable, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from ..models.contract.events import Event, encode
from ..state.store import Store
from ..web.replay import Replay

NOTE = "replayed"
FOLDERS = "replay-"


def folder_for(state_dir: Path, paths: Collection[Path], *choices: object) -> Path | None:
    """By the input's names and not its content, so a file may grow. A pipe has no lasting name."""
    if not all(path != Path("-") and (path.is_file() or path.is_dir()) for path in paths):
        return None
    name = repr([*sorted({str(path.resolve()) for path in paths}), *map(str, choices)])
    return state_dir / f"{FOLDERS}{xxh3_64_hexdigest(name.encode())}"


def kept_files(state_dir: Path) -> list[Path]:
    """Every replay's SQLite file, which is named after its prefix."""
    return sorted(state_dir.glob(f"{FOLDERS}*/*.sqlite"))


@asynccontextmanager
async def unplayed(
    store: Store, events: Iterable[Event], replay: Replay
) -> AsyncIterator[Iterator[Event]]:
    """The events that no finished replay has played. The block must play them all."""
    earlier, played = set(array("Q", await store.note(NOTE) or b"")), array("Q")

    def new() -> Iterator[Event]:
        for event in events:
            played.append(xxh3_64_intdigest(encode(event)))
            if played[-1] in earlier:
                replay.done, replay.time = replay.done + 1, event.time
            else:
                yield event

    yield new()
    await store.set_notes({NOTE: played.tobytes()})
