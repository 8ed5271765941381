"""The main flow in Debian's Firefox, by Marionette: Playwright drives only its own build."""

import json
import os
import socket
import subprocess

import pytest

from scripts.servers import HOST

from ..conftest import asking, until

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
VISIBLE_TEXTS = """return [...document.querySelectorAll(arguments[0])]
    .filter((node) => node.checkVisibility()).map((node) => node.innerText)"""
PREFERENCES = {"marionette.port": 0, "ui.prefersReducedMotion": 1}


class Firefox:
    """Each message is its length, a colon and JSON."""

    def __init__(self, connection):
        self.file = connection.makefile("rwb")
        self.receive()
        self.ask("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.file.read(1) or b":", b":"))
        return json.loads(self.file.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.file.write(b"%d:%s" % (len(message), message))
        self.file.flush()
        *_, error, result = self.receive()
        assert not error, error
        return result and result.get("value")

    def texts(self, selector):
        return self.ask("ExecuteScript", script=VISIBLE_TEXTS, args=[selector])

    def click(self, selector):
        until(lambda: self.texts(selector))
        found = self.ask("FindElement", using="css selector", value=selector)
        self.ask("ElementClick", id=found[ELEMENT])

    def type(self, keys):
        strokes = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        self.ask("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])


@pytest.fixture
def firefox(need, tmp_path):
    need("firefox-esr")
    lines = [f"user_pref({json.dumps(name)}, {value});" for name, value in PREFERENCES.items()]
    (tmp_path / "user.js").write_text("\n".join(lines))
    command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, env=os.environ | {"HOME": str(tmp_path)}) as process:
        try:
            noted = tmp_path / "MarionetteActivePort"
            port = int(until(lambda: noted.exists() and noted.read_text()))
            with socket.create_connection((HOST, port), timeout=90) as connection:
                yield Firefox(connection)
        finally:
            process.kill()


def test_the_main_flow(firefox, embedded, user):
    def until_listed(*numbers):
        subjects = {f"Matter {number}" for number in numbers}
        until(lambda: set(firefox.texts("#needs .item:not(.left) .subject")) == subjects)
        until(lambda: embedded.subjects(user) == subjects)

    embedded.post(asking(user, 1))
    firefox.ask("Navigate", url=f"{embedded.url}#token={embedded.token_of(user)}")
    until_listed(1)
    embedded.post(asking(user, 2))
    until_listed(1, 2)

    firefox.click("[data-key*='<1@'] [data-do=done]")
    until_listed(2)
    firefox.type("u")
    until_listed(1, 2)
    firefox.type("s1")
    until_listed(2)
    firefox.click("[data-view=snoozed]")
    firefox.click("[data-do=restore]")
    firefox.click("#places [data-view=inbox]")
    until_listed(1, 2)
    firefox.click("[data-view=insights]")
    until(lambda: "too early" in "".join(firefox.texts(".verdict")))
    assert firefox.texts("#state") == ["Live"]
