"""Retakes docs/screenshot.png from the demo: `python -m scripts.screenshot`."""

import io
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

TARGET = Path(__file__).parents[1] / "docs" / "screenshot.png"


def capture(link: str) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 1240, "height": 720},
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
            picture = Image.open(io.BytesIO(capture(link))).convert("RGB")
        finally:
            demo.terminate()
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(TARGET, optimize=True)


if __name__ == "__main__":
    main()
