"""The figures on labelled inboxes."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from inboxrank.cli.main import main
from inboxrank.evaluation import inboxes
from inboxrank.models.settings import Settings

DEV = Path(__file__).parents[2] / "evaluation/data/inboxes/dev"
LETTER = """\
From x Mon Mar  3 09:00:00 2025
From: {0}@corp.example
To: ana@corp.example
Subject: About {0}
Date: Mon, 3 Mar 2025 09:0{1}:00 +0000
Message-ID: <{0}@x>

{2}

"""
BODIES = {
    "raj": "Could you send me the figures by Friday?",
    "lee": "Could you book a room for us?",
    "kim": "The office was very quiet this week.",
}


def write(folder, labels):
    letters = (LETTER.format(name, n, body) for n, (name, body) in enumerate(BODIES.items()))
    (folder / "ana.mbox").write_text("".join(letters))
    (folder / "ana.json").write_text(json.dumps(labels))


def test_the_figures_of_an_inbox_worked_out_by_hand(tmp_path):
    matters = [
        {"side": "me", "ids": ["<raj@x>"], "due": "2025-03-07"},
        {"side": "me", "ids": ["<kim@x>"], "due": "2025-03-10"},
    ]
    write(tmp_path, {"user": "ana@corp.example", "timezone": "UTC", "open": matters})
    result = CliRunner().invoke(main, ["evaluate", str(tmp_path), f"--output={tmp_path / 'out'}"])
    row = next(line for line in result.output.splitlines() if line.startswith("all"))
    assert [cell for cell in row.split() if cell[0].isdigit()] == ["2", *["0.500"] * 4]


def test_bad_labels_are_named(tmp_path):
    write(tmp_path, {"user": "ana@corp.example", "open": []})
    result = CliRunner().invoke(main, ["evaluate", str(tmp_path), f"--output={tmp_path / 'out'}"])
    assert result.exit_code == 1 and "ana.json" in result.output and "timezone" in result.output


@pytest.mark.parametrize("figure", ["top", "owed_recall", "waiting_recall", "due"])
def test_the_shipped_models_find_what_is_open_in_the_development_inboxes(figure, judged):
    assert inboxes.figures(judged)[figure] >= 0.75


@pytest.fixture(scope="module")
def judged():
    return [one for path in inboxes.labelled_in(DEV) for one in inboxes.judge(path, Settings())]
