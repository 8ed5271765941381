"""What each of the model's scores is taught, and by which examples. None means not by this one."""

from .examples import Example

REQUESTS = frozenset({"ask", "task"})
_TAGS = {
    "request": REQUESTS,
    "promise": {"promise"},
    "done": {"done"},
    "holding": {"holding"},
    "withdraws": {"withdraw"},
    "thanks": {"thanks"},
    "waives": {"waive"},
    "notice_request": REQUESTS,
    "notice_closes": {"done", "withdraw"},
}
_PEOPLE = ("person", "cold")
_BORROWED = {
    "request": "notice",
    "done": "notice",
    "withdraws": "notice",
    "waives": "notice",
    "notice_request": "person",
    "notice_closes": "person",
}


def of_message(name: str, example: Example) -> bool | None:
    sort, tags = example.sort, example.tags
    if example.source == "parakweet":
        return bool(tags) if name in ("request", "asking") else None
    match name:
        case "human":
            return sort in ("person", "cold")
        case "cold":
            return sort == "cold" if sort in ("person", "cold") else None
        case "bulk":
            return sort == "bulk" if sort in ("bulk", "notice") else None
        case "automatic":
            return sort == "automatic"
        case "asking" | "notice_asking":
            return of_message(name.replace("asking", "request"), example)
        case "thanks":
            return tags - {"waive"} == {"thanks"} if sort == "person" else None
    if name.startswith("notice_"):
        # Marketing that passes for a notice must still be no task.
        return sort == "notice" and bool(tags & _TAGS[name]) if sort not in _PEOPLE else None
    return bool(tags & _TAGS[name]) if sort == "person" else None


def of_sentences(name: str, example: Example) -> list[bool | None]:
    """Where only the message is labelled, a tag that it lacks is one that each sentence lacks."""
    tags = example.sentence_tags
    if name == "task":
        known = example.source == "invented" and example.sort == "person"
        return [tag == "task" if known and tag in REQUESTS else None for tag in tags]
    if of_message(name, example) is None and not is_borrowed(name, example):
        return [None] * len(tags)
    unknown = None if example.tags & _TAGS[name] or example.source == "variant" else False
    found = [unknown if tag is None else tag in _TAGS[name] for tag in tags]
    if not example.passage.sentences[0]:
        found[0] = None
    return found


def is_borrowed(name: str, example: Example) -> bool:
    """People and programs word requests and closings alike, so each also teaches the other's."""
    return example.source != "real" and example.sort == _BORROWED.get(name)
