"""The live page in Chromium, with few items and with many: `python -m benchmarks.page`.

The server is an embedded `inboxrank serve`. Times are from a user's side of the browser.
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

import httpx
from playwright.sync_api import Page, sync_playwright

from inboxrank.web.live import PAUSE
from tests.service.systems import INBOXRANK, until

from .rig import show

SIZES, SAMPLES = (10, 1_000), 7
TOKEN = "a-token-for-the-benchmark"


def _request(user: str, number: int, ago: timedelta) -> dict[str, object]:
    return {
        "type": "received",
        "user": user,
        "time": (datetime.now(UTC) - ago).isoformat(),
        "id": f"<{number}@corp.example>",
        "from": f"sender{number % 50}@corp.example",
        "to": [user],
        "subject": f"Matter {number}",
        "body": "Could you confirm the figures?",
    }


def _millis(page: Page, act: Callable[[], object], condition: str) -> float:
    began = time.perf_counter()
    act()
    page.wait_for_function(f"() => {condition}")
    return 1_000 * (time.perf_counter() - began)


def measure(page: Page, http: httpx.Client, size: int) -> None:
    user = f"user{size}@corp.example"
    mail = [_request(user, n, timedelta(minutes=size - n)) for n in range(size - SAMPLES)]
    http.post("/api/events", json=mail).raise_for_status()
    until(lambda: http.get(f"/api/users/{user}/ranking").json().get("waiting") == len(mail))
    token = http.post(f"/api/users/{user}/token").json()["token"]
    times: dict[str, list[float]] = {"opening it": [], "new mail": [], "all of the list": []}
    for number in range(len(mail), size):
        page.goto("about:blank")
        opening = partial(page.goto, f"{http.base_url}#token={token}")
        times["opening it"].append(_millis(page, opening, "document.querySelector('.item')"))
        time.sleep(PAUSE)  # a page that has just had a list waits this long for the next
        arriving = partial(http.post, "/api/events", json=_request(user, number, timedelta()))
        shown = f"document.querySelector('#board').textContent.includes('Matter {number}')"
        times["new mail"].append(_millis(page, arriving, shown))
        answer = http.get(f"/api/users/{user}/ranking?top=1000").raise_for_status()
        times["all of the list"].append(1_000 * answer.elapsed.total_seconds())
    for name, millis in times.items():
        show(f"With {size:,} items, {name}", millis, "ms", ".0f")


def main() -> None:
    command = [INBOXRANK, "serve", "--broker", "", "--redis", "", "--port", "0", "--token", TOKEN]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*command, "--state-dir", folder], stdout=subprocess.PIPE) as server,
        sync_playwright() as playwright,
    ):
        try:
            link = next(line for line in server.stdout if line.startswith(b"Open ")).split()[1]
            url, headers = link.decode().partition("#")[0], {"Authorization": f"Bearer {TOKEN}"}
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            with httpx.Client(base_url=url, headers=headers, trust_env=False) as http:
                for size in SIZES:
                    measure(page, http, size)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
