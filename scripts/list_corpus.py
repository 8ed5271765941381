"""Prints a mailing list's archive as the events of the subscribers who answer most.

python -m scripts.list_corpus ARCHIVE > events.jsonl
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from inboxrank import sources
from inboxrank.models.contract.events import Message, encode

SUBSCRIBERS = 6
NOBODY = "archive@list.invalid"


def as_subscribers_saw(posts: list[Message]) -> Iterator[Message]:
    """Each subscriber has the posts from their own first to their last."""
    authors = {post.id: post.sender for post in posts}
    answering = Counter(
        post.sender
        for post in posts
        if authors.get(post.in_reply_to or "") not in (None, post.sender)
    )
    spans = {
        user: [post.time for post in posts if post.sender == user]
        for user, _ in answering.most_common(SUBSCRIBERS)
    }
    for post in posts:
        for user, times in spans.items():
            if times[0] <= post.time <= times[-1]:
                kind = "sent" if post.sender == user else "received"
                yield post.model_copy(update={"user": user, "type": kind})


if __name__ == "__main__":
    mail = sources.read([Path(path) for path in sys.argv[1:]], user=NOBODY, flags=False)
    for event in as_subscribers_saw([event for event in mail if isinstance(event, Message)]):
        sys.stdout.buffer.write(encode(event) + b"\n")
