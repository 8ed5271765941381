import pytest

from inboxrank.models.mail.reading import message_key
from tests.mail.messages import reading


def parts(*args, **fields):
    found = reading(*args, **fields)
    return found.topic, "reply" * found.says_re + "forward" * found.is_forward


@pytest.mark.parametrize(
    "prefix",
    ["Re:", "RE : ", "Re[2]:", "AW: WG:", "Antw:", "SV:", "RES:", "Odp:", "回复：", "Re: Fwd:"],
)
def test_replies(prefix):
    assert parts(f"{prefix} Budget") == ("budget", "reply")


@pytest.mark.parametrize("prefix", ["Fwd:", "FW: RE:", "WG:", "TR :", "RV:", "ENC:", "Doorst.:"])
def test_forwards(prefix):
    assert parts(f"{prefix} Budget") == ("budget", "forward")


@pytest.mark.parametrize(
    "subject",
    [
        "RE: [EXTERNAL] Budget",
        "[EXT] Re: [Extern] AW: Budget",
        "***SPAM*** Re: Budget",
        "EXTERNAL: Re: Budget",
        "[CAUTION: external mail] Re: Budget",
        "(Externe) RE: Budget",
        "Re: Budget [EXTERNAL]",
        "Re: Budget (was: Lunch)",
    ],
)
def test_gateway_tags_change_nothing(subject):
    assert parts(subject) == ("budget", "reply")


def test_other_tags_tell_topics_apart_but_for_a_lists_own():
    assert parts("[#41] Re: [#41] Budget") == parts("Re: [#41] Budget") == ("[#41] budget", "reply")
    assert parts("Re: [kiln] Budget", to=["kiln@lists.example"]) == ("budget", "reply")
    assert parts("[kiln] Budget", headers={"List-ID": "<kiln.lists.example>"}) == ("budget", "")


@pytest.mark.parametrize(
    ("subject", "body", "expected"),
    [
        ("I: Sedie", "Per conoscenza.", "forward"),
        ("R: Sedie", "Sì, grazie.", "reply"),
        ("R: Chairs", "That is fine with you?\n\nDa: Ana\nOggetto: Chairs", "reply"),
        ("R: how to plot this", "Can you help with the axes?", ""),
        ("I: The beginning", "This is the first chapter.", ""),
        ("Ref: 4471", "Please pay this invoice.", ""),
        ("VS: Tuolit", "Kiitos, se sopii.", "reply"),
        ("VS: Stole", "Kan du se på det?", "forward"),
        ("VS: Chairs", "OK\n\nLähettäjä: Ana\nAihe: Chairs", "reply"),
        ("VS: Chairs", "OK\n\nFra: Ana\nEmne: Chairs", "forward"),
        ("VL: Tuolit", "Tiedoksi", "forward"),
        ("VB: Stolar", "Tack och hej", "forward"),
        ("Note: chairs", "", ""),
    ],
)
def test_a_short_prefix_is_read_in_its_own_language(subject, body, expected):
    assert parts(subject, body)[1] == expected


def test_the_senders_country_decides_where_the_text_does_not():
    assert parts("VS: 41", "OK", "aino@tuoli.fi")[1] == "reply"
    assert parts("VS: 41", "OK", "nils@stol.dk")[1] == "forward"


def test_ancestors_are_nearest_first_and_never_the_message_itself():
    found = reading(in_reply_to="c@x", references=["<a@x>", "", "<b@x>", "<c@x>", "<1@x>"])
    assert found.ancestors == [message_key(f"<{name}@x>") for name in "cba"]
