import pytest

from inboxrank.models.mail.languages import LANGUAGES

COVERED = "german french spanish italian dutch portuguese swedish danish norwegian finnish".split()  # noqa: SIM905
NEEDED = """forward away read failed invited answered cancelled from sent to subject wrote dividers
sign_offs notices legal misdirected label_sent label_archived label_opened label_starred""".split()  # noqa: SIM905


@pytest.mark.parametrize("language", COVERED)
def test_the_main_languages_are_whole(language):
    assert LANGUAGES[language].keys() >= set(NEEDED)
    assert len(LANGUAGES[language]["months"]) == 12


def test_the_table_has_no_slip():
    """An empty phrase would match everything, and one with a capital or a line break nothing."""
    for row in LANGUAGES.values():
        assert row.keys() <= {*LANGUAGES["english"], "doubtful"}
        for phrase in (phrase for phrases in row.values() for phrase in phrases):
            assert phrase and phrase == " ".join(phrase.lower().split())
