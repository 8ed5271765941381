"""A subject's prefixes and gateway tags, and the topic that is left without them."""

import re
from typing import NamedTuple

from ..contract.events import Message
from .addresses import plain
from .languages import LANGUAGES, evidence, meanings, phrases

SUBJECT_KEPT = 300

_PREFIXES = meanings("reply", "forward")
_DOUBTFUL = frozenset(phrases("doubtful"))
_TAGS = frozenset(phrases("tags"))
_LEADS = meanings("away", "failed", "read", "absent", "invited", "answered", "cancelled")
_LABEL = re.compile(r"([^:：\[]{1,45}?)(?: ?[\[(]\d{1,3}[\])]|[*^]\d{1,3})?\.? ?[:：] ?")
_TAG = re.compile(r"(?:\[+([^\[\]]{1,60})\]+|[(*{<]+([^(){}<>*]{1,40})[)*}>]+)[ :-]*")
_TAG_WORDS = re.compile(r"[^\W\d_][\w -]*")
_LAST_TAG = re.compile(r" ?[\[(*]+([^\[\]()*]{1,40})[\])*]+$")
_FORMER = re.compile(r" [(\[](?:was|war|était|era):.*")


class Subject(NamedTuple):
    topic: str
    prefix: str = ""
    """What the outermost prefix says: `reply`, `forward` or nothing."""
    lead: str = ""
    """The key in the languages' table of a label before any prefix, such as `away`."""
    after_lead: str = ""
    """The topic that follows that label."""


def split_subject(subject: str, event: Message, list_id: str = "") -> Subject:
    """`subject` is on one line. The rest of the event tells which language a prefix is in."""
    rest = subject.lower()
    if ":" not in rest and "：" not in rest and rest[:1].isalnum() and rest[-1] not in "])*":
        return Subject(rest)
    topic, prefix = _without_prefixes(rest.replace("’", "'"), event, list_id)
    if not prefix and (label := _LABEL.match(topic)) and (lead := _LEADS.get(label[1])):
        return Subject(topic, "", lead, _without_prefixes(topic[label.end() :], event, list_id)[0])
    return Subject(topic, prefix)


def _without_prefixes(rest: str, event: Message, list_id: str) -> tuple[str, str]:
    prefix = ""
    kept: dict[str, None] = {}
    while rest:
        if not rest[0].isalnum() and (found := _TAG.match(rest)):
            if not _is_gateways(name := found[1] or found[2]) and not _is_lists(
                name, event, list_id
            ):
                if not found[1]:
                    break
                kept[f"[{name}]"] = None  # such as a ticket's number, which tells topics apart
        elif (":" in rest or "：" in rest) and (found := _LABEL.match(rest)):
            word = found[1]
            meaning = _PREFIXES.get(word)
            if word in _DOUBTFUL:
                meaning = _in_its_language(word, event, inner=bool(prefix))
            if not meaning and not (word in _TAGS and word.startswith("ext")):
                break
            prefix = prefix or meaning or ""
        else:
            break
        rest = rest[found.end() :]
    if rest.endswith(("]", ")", "*")):
        rest = _FORMER.sub("", rest)
        if (last := _LAST_TAG.search(rest)) and (last[1] == "fwd" or _is_gateways(last[1])):
            rest, prefix = rest[: last.start()], prefix or "forward" * (last[1] == "fwd")
    return " ".join([*kept, rest]).strip() if kept else rest, prefix


def _is_gateways(tag: str) -> bool:
    words = _TAG_WORDS.search(tag)
    return words is not None and words[0].strip(" -") in _TAGS


def _is_lists(tag: str, event: Message, list_id: str) -> bool:
    """A list adds its name to the subject, so the writer's own copy has none."""
    if list_id.startswith(f"{tag}."):
        return True
    return any(plain(address).startswith(f"{tag}@") for address in event.to[:5] + event.cc[:5])


def _in_its_language(word: str, event: Message, inner: bool) -> str | None:
    """`VS:` is a Finnish reply and a Danish forward, and in English `R:` is no prefix at all."""
    points = evidence(f"{event.subject[:SUBJECT_KEPT]}\n{event.body[:3_000]}", plain(event.sender))
    # A tie goes to the forward, which closes nothing.
    best, _, meaning = max(
        (points[language], key == "forward", key)
        for language, row in LANGUAGES.items()
        for key in ("reply", "forward")
        if word in row.get(key, ())
    )
    follows = inner or event.in_reply_to or event.references
    return meaning if follows or best >= min(2, max(points.values())) else None
