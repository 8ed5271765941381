"""Retakes docs/screenshot.png from the demo: `python -m scripts.screenshot`."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

TARGET = Path(__file__).parents[1] / "docs" / "screenshot.png"


def capture(link: str) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 1240, "height": 680},
            device_scale_factor=1.5,
            locale="en-GB",
            timezone_id="UTC",
            reduced_motion="reduce",
        )
        page.goto(link)
        page.locator(".item").first.focus()
        page.keyboard.press("n")
        return page.screenshot()


def main() -> None:
    command = [Path(sys.executable).with_name("inboxrank"), "demo", "--web", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as demo:
        try:
            link = next(line for line in demo.stderr or () if line.startswith("Open ")).split()[1]
            picture = capture(link)
        finally:
            demo.terminate()
    TARGET.write_bytes(picture)


if __name__ == "__main__":
    main()
