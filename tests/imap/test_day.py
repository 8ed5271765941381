"""A day with `inboxrank imap --web`, in a real browser and on a real Dovecot."""

import os
import shutil
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.servers import free_port
from tests.imap.commands import serving
from tests.imap.dovecot import SENT
from tests.imap.rig import until

WAIT = {"timeout": 30_000}


@pytest.fixture
def page(need):
    need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


def test_from_the_first_start_to_a_kill_and_a_restart_nothing_is_lost(rig, page):
    def ask(name, hours):
        body = f"Could you send me the {name} today?"
        rig.deliver(name, hours=hours, sender=f"{name}@corp.example", body=body)

    def done_button(name):
        row = page.get_by_role("listitem").filter(has_text=f"About {name}")
        return row.get_by_role("button", name="Done", exact=True)

    def listed(server):
        return {item["subject"].removeprefix("About ") for item in server.items(rig.user)}

    port = free_port()
    ask("budget", -3)
    ask("lease", -2)
    with serving(rig, web_port=port) as server:
        page.goto(server.link)
        expect(page.get_by_text("Could you send me the budget today?")).to_be_visible(**WAIT)

        ask("roadmap", 0)
        expect(page.get_by_text("About roadmap")).to_be_visible(**WAIT)

        rig.do("add_flags", "budget", ["\\Seen", "\\Answered"])
        rig.deliver("answer", SENT, 0, to="budget@corp.example", answers="budget", body="Attached.")
        until(lambda: listed(server) == {"lease", "roadmap"})
        expect(done_button("budget")).to_have_count(0, **WAIT)

        page.get_by_text("About lease").hover()
        with page.expect_response(lambda response: response.status == 202, **WAIT):
            done_button("lease").click()
        server.process.kill()

    ask("invoice", 0)
    with serving(rig, web_port=port) as server:
        until(lambda: listed(server) == {"roadmap", "invoice"})
        page.reload()
        for name in ("roadmap", "invoice"):
            expect(page.get_by_text(f"About {name}")).to_be_visible(**WAIT)
        for name in ("budget", "lease"):
            expect(page.get_by_text(f"About {name}")).to_be_hidden()
    assert rig.having("SEEN") == {"budget"}


def test_while_the_mail_server_is_down_the_page_says_so_and_how_old_the_list_is(rig, page):
    state, trouble = page.locator("#state"), page.locator("#trouble")
    rig.deliver("lease", body="Could you send me the lease today?")
    try:
        with serving(rig) as server:
            page.goto(server.link)
            expect(state).to_have_text("Live", **WAIT)
            rig.server.kill()
            expect(trouble).to_contain_text("Mail cannot be fetched from the mail server", **WAIT)
            expect(state).to_have_text("Out of date")
        (ledger,) = rig.folder.glob("imap-*.sqlite")
        os.utime(ledger, (time.time() - 3.2 * 3_600,) * 2)
        with serving(rig) as server:
            page.goto(server.link)
            expect(trouble).to_contain_text("This list was last up to date 3 h", **WAIT)
            expect(page.get_by_text("About lease")).to_be_visible()
            server.post(rig.now("action", action="done", id=server.items(rig.user)[0]["id"]))
            rig.server.start()
            expect(state).to_have_text("Live", **WAIT)
            expect(trouble).to_be_hidden()
    finally:
        if not rig.server.pid:
            rig.server.start()
