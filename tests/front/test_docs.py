"""The manual's examples. A block is run when its fence ends in `run` or `run-kafka`."""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from inboxrank.cli.main import main
from inboxrank.models.contract import events
from inboxrank.models.contract.ranking import Ranking
from inboxrank.models.mail.decoding import decode
from scripts import settings_page
from scripts.servers import free_port

from .conftest import worker

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def tokens(page):
    parsed = MarkdownIt().enable("table").parse(page.read_text())
    return [token for block in parsed for token in (block, *(block.children or ()))]


def blocks(page, *marks):
    fences = [
        (token.info.split(), token.content) for token in tokens(page) if token.type == "fence"
    ]
    return [(info[0], info[-1], text) for info, text in fences if info and info[-1] in marks]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each([page for page in PAGES if blocks(page, "run", "run-kafka")])
def test_examples_run(page, tmp_path, request, prefix, need):
    examples = blocks(page, "run", "run-kafka")
    need(*(tool for tool in ("kcat", "curl") if any(tool in text for *_, text in examples)))
    plain = on_kafka = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "INBOXRANK_PORT": str(free_port()),
    }
    with ExitStack() as stack:
        if blocks(page, "run-kafka"):
            flags = stack.enter_context(worker(request.getfixturevalue("services"), prefix))
            names = [f"INBOXRANK_{flag[2:].upper()}" for flag in flags[::2]]
            on_kafka = plain | dict(zip(names, flags[1::2], strict=True))
        for language, mark, text in examples:
            process = subprocess.Popen(
                [*RUNNERS[language], text],
                cwd=tmp_path,
                env=plain if mark == "run" else on_kafka,
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.callback(end_group, process.pid)
            assert process.wait(90) == 0, text


def end_group(pid):
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


@each(PAGES)
def test_records_commands_and_links_are_real(page):
    for _, mark, text in blocks(page, "event", "ranking"):
        decode(text) if mark == "event" else Ranking.model_validate_json(text)

    code = [
        text for language, _, text in blocks(page, "sh", "run", "run-kafka") if language == "sh"
    ]
    code += [token.content for token in tokens(page) if token.type == "code_inline"]
    calls = r"(?:^|[ /(])inboxrank ([a-z][a-z-]*)([^\n|&;#]*)"
    for name, rest in re.findall(calls, "\n".join(code).replace("\\\n", " "), re.MULTILINE):
        command = main.get_command(click.Context(main), name)
        assert command, f"inboxrank {name}"
        flags = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
        assert set(re.findall(r" (--[\w-]+)", rest)) <= flags | {"--help"}, f"{name}{rest}"

    for target in filter(None, (t.attrGet("href") or t.attrGet("src") for t in tokens(page))):
        path, _, anchor = target.partition("#")
        if "://" not in path:
            linked = page.parent / path if path else page
            assert linked.exists(), target
            assert not anchor or anchor in anchors(linked), target


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == settings_page.page() + "\n", "run `make docs`"


def test_the_events_page_gives_every_field_and_limit():
    text = (ROOT / "docs/events.md").read_text()
    for model in events.Event.__args__:
        for name, field in model.model_fields.items():
            assert f"`{field.alias or name}`" in text
    for name in dir(events):
        if name.startswith("MAX_"):
            assert f"| {getattr(events, name):,} " in text, name
