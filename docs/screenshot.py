"""Remakes dashboard.png from the sample history: `make screenshot`. It needs `chromium` on the PATH."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).with_name("dashboard.png")
WIDTH = 1160


def main() -> None:
    if not (chromium := shutil.which("chromium")):
        sys.exit("chromium is not on the PATH. Install it, and run this again.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = Path(folder, "dashboard.html")
        demo = ["demo", "--dashboard", "--no-open", "--out", str(file)]
        # With the program on the PATH, the page calls it `errata` and shows no folder of this machine.
        env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run(
            [sys.executable, "-m", "errata", *demo], env=env, check=True, stdout=subprocess.DEVNULL
        )
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800}, offline=True)
        page.goto(file.as_uri())
        # The list of records below would double its height.
        height = page.evaluate("document.getElementById('records').offsetTop") - 12
        page.screenshot(path=PICTURE, full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
    print(PICTURE)


main()
