"""`train-reader` on a part of the invented text, which shows that it works and nothing more."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from inboxrank.cli.main import main
from inboxrank.evaluation.reader import examples
from inboxrank.models.meaning.model import load
from inboxrank.models.meaning.understanding import understand

from .letters import reading

TEXT = Path(__file__).parents[2] / "evaluation/data/text"


def train(data, *arguments):
    flags = ["--data", data, "--output", data / "reader.npz"]
    return CliRunner().invoke(main, ["train-reader", *map(str, [*flags, *arguments])])


@pytest.fixture
def data(tmp_path):
    (tmp_path / "text").mkdir()
    return tmp_path


def test_it_learns_from_all_three_sources_and_gives_the_same_file_twice(data):
    for name in ("en-people-01.tsv", "en-mixed-01.tsv", "en-letters-01.tsv"):
        shutil.copy(TEXT / name, data / "text")
    sentences = data / "sentences.tsv"
    sentences.write_text("".join(f"Yes\tPlease file {n}.\nNo\tIt is {n}.\n" for n in range(90)))
    bodies = ["The sky is grey. Could you zorble the quux?", "The sky is grey."] * 20
    events = [reading(body, id=f"<{n}@corp.example>").event for n, body in enumerate(bodies)]
    mail = data / "mail.jsonl"
    mail.write_text("".join(f"{json.dumps(e.model_dump(mode='json'))}\n" for e in events))
    labels = (f"{e.id}\tperson\t{'task' * ('?' in e.body)}\n" for e in events)
    (data / "real-labels.tsv").write_text("".join(labels))

    files = []
    for _ in range(2):
        result = train(data, mail, "--parakweet", sentences)
        assert result.exit_code == 0, result.output
        files.append((data / "reader.npz").read_bytes())
    assert files[0] == files[1]
    assert "Parakweet, held out" in result.output
    model = load(data / "reader.npz")
    taught, untaught = understand([reading("zorble the quux"), reading("blick the wug")], model)
    assert taught.request > untaught.request
    assert "zorble" not in model.wording.common


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("person\tHello\t[plead] Please.", "en-01.tsv:1: unknown sort or tag: plead"),
        ("no tabs here", "en-01.tsv:1: expected 3 fields"),
        ("person\tHello\t[ask] Well?", "too few examples"),
        ("", "too few examples"),
    ],
)
def test_bad_examples_get_a_clear_error(data, line, error):
    (data / "text/en-01.tsv").write_text(line)
    result = train(data)
    assert (result.exit_code, error in result.output) == (1, True), result.output
    assert not (data / "reader.npz").exists()


def test_all_of_the_training_text_is_well_formed():
    found = list(examples.invented(TEXT))
    assert sum(len(example.passage.sentences) - 1 for example in found) > 15_000
    assert all(s.count("{") == s.count("}") for example in found for s in example.marked)
