"""Which of the user's actions still stand."""

from ..tables.rows import Filed, Mark

FILING = frozenset({"archived", "deleted"})
CLOSING = FILING | {"done", "dismissed", "spam"}
RATING = frozenset({"label", "unrated"})

Marked = tuple[Mark, Filed]


def in_force(thread: list[Filed]) -> list[Marked]:
    """A conversation's marks in order of time, less those that `restored` has taken back."""
    marks = [(mark, filed) for filed in thread for mark in filed.marks]
    if not marks:
        return marks
    marks.sort(key=lambda pair: (pair[0].time, pair[1].time))
    standing: list[Marked] = []
    for mark, filed in marks:
        if mark.name == "restored":
            undone = _undone(standing, mark, filed)
            standing = [pair for pair in standing if not any(pair is each for each in undone)]
        else:
            standing.append((mark, filed))
    return standing


def _undone(standing: list[Marked], restore: Mark, filed: Filed) -> list[Marked]:
    """What closed the item, or else its snoozes. Either may have named another of its messages."""
    alike = [
        pair
        for pair in standing
        if pair[1].address == filed.address
        and (restore.kind or pair[0].kind) == (pair[0].kind or restore.kind)
    ]
    closing = [pair for pair in alike if pair[0].name in CLOSING]
    snoozes = [pair for pair in alike if pair[0].name == "snoozed"]
    own = [pair for pair in closing if pair[1] is filed]
    later = [pair for pair in closing if pair[1].time >= filed.time]
    return own or later[-1:] or snoozes or closing[-1:]
