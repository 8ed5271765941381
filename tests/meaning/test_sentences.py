import textwrap

import pytest

from inboxrank.models.meaning.sentences import sentences_of

PROSE = [
    "The surveyor came on Monday and spent most of the morning up in the roof with Mr. Okafor.",
    "Could you check with Harbour Estates whether Dr. Lam still has the keys to the side door?",
    "We need them by 5 p.m. on Friday.",
]


@pytest.mark.parametrize("width", [68, 72, 76, 80, 1_000])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
def test_hard_wrapping_makes_no_difference(width, line_end):
    assert sentences_of(line_end.join(textwrap.wrap(" ".join(PROSE), width))) == PROSE


@pytest.mark.parametrize(
    "lines",
    [
        ["Invoice: 4410", "Amount due: £1,284.00", "Due date: 2 December", "Pay online"],
        ["Item: Replacement of the north gutter, downpipes and both hoppers", "Status: waiting"],
        ["These are the things that are still missing from your application", "- a photograph"],
        ["Hi Ana,", "can you ring me?", "Tom"],
        ["Bitte bis zum 15. Dezember überweisen.", "Danke!"],
    ],
)
def test_lines_that_were_ended_on_purpose_stay_apart(lines):
    assert sentences_of("\n".join(lines)) == lines


def test_of_a_long_text_both_ends_are_read():
    found = sentences_of("First things first. " + "And so on. " * 5_000 + "Can you sign it?")
    assert (found[0], found[-1], len(found)) == ("First things first.", "Can you sign it?", 24)
