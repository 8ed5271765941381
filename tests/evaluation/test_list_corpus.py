"""The recipe for the mailing list's corpus."""

from inboxrank.models.mail.decoding import validate
from scripts import list_corpus


def test_a_subscriber_sees_the_list_from_their_first_post_to_their_last():
    authors = ["raj", "ana", "lee", "ana", "lee"]
    parents = [None, "<0>", None, "<2>", "<2>"]
    posts = [
        validate(
            {"type": "received", "user": list_corpus.NOBODY, "time": f"2022-01-0{n + 1}T09:00:00Z"}
            | {"id": f"<{n}>", "from": f"{author}@x.example", "in_reply_to": parent}
        )
        for n, (author, parent) in enumerate(zip(authors, parents, strict=True))
    ]
    seen = [(e.user, e.type, e.id) for e in list_corpus.as_subscribers_saw(posts)]
    user = "ana@x.example"
    assert seen == [(user, "sent", "<1>"), (user, "received", "<2>"), (user, "sent", "<3>")]
