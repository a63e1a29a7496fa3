"""`errata demo --web` as its own process, visited by a real Chromium."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.conftest import git, snapshot, write
from tests.report.test_dashboard_browser import MARKUP, PHONE, browser  # noqa: F401

# On a busy machine, the first answers take a while.
expect.set_options(timeout=30_000)

OWN_RULE = "---\nchecks:\n  - target: command\n    forbid: '^make'\n---\n# The launch is on the ninth\n"


@dataclass(frozen=True)
class Demo:
    process: subprocess.Popen
    port: int
    folder: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    def request(self, path, body=None, **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            sent = body if body is None or isinstance(body, str) else json.dumps(body)
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("GET" if body is None else "POST", path, sent, named)
            response = connection.getresponse()
            return response.status, response.read().decode()


@contextlib.contextmanager
def running(folder):
    """Started in the project of a user who has records of their own."""
    for place in ("home", "project"):
        write(folder / place / ".errata/rules/own.md", OWN_RULE)
    git(folder / "project", "init", "--quiet")
    (folder / "temp").mkdir()
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("ERRATA_", "CLAUDE_", "XDG_"))
    }
    env |= dict.fromkeys(("HOME", "USERPROFILE"), str(folder / "home"))
    env |= {"ERRATA_MODEL": "none", "TMPDIR": str(folder / "temp")}
    command = [sys.executable, "-m", "errata", "demo", "--web", "--no-open"]
    with subprocess.Popen(
        command, cwd=folder / "project", env=env, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert "keywords alone" in process.stdout.readline()
            yield Demo(process, int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1]), folder)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with running(tmp_path_factory.mktemp("web").resolve()) as started:
        yield started


@pytest.fixture
def visit(browser, demo):  # noqa: F811
    """Opens the page, which must ask for nothing from elsewhere and log no error."""
    contexts, surprises = [], []

    def visit_with(**options):
        contexts.append(context := browser.new_context(**options))
        context.on(
            "request", lambda request: request.url.startswith(demo.url) or surprises.append(request.url)
        )
        context.on("console", lambda message: surprises.append(message.text))
        context.on("weberror", lambda error: surprises.append(error.error.message))
        page = context.new_page()
        page.goto(demo.url)
        expect(page.get_by_label("The file's text")).to_have_value(re.compile("pnpm"))
        return page

    yield visit_with
    for context in contexts:
        context.close()
    assert surprises == []


def tab_to(page, target):
    for _ in range(30):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The keyboard does not reach {target}")


def enter(page, target, text=""):
    tab_to(page, target)
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def test_with_a_keyboard_on_a_dark_phone_a_visitor_corrects_edits_asks_and_is_blocked(visit):
    page = visit(viewport=PHONE, color_scheme="dark")
    expect(page.get_by_text("recall uses keywords alone")).to_be_visible()
    enter(page, page.get_by_role("button", name="Edit"))
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text("Candles ship in a week.")
    enter(page, page.get_by_role("button", name="Save the correction"))
    file = page.get_by_label("The file's text")
    expect(file).to_have_value(re.compile("Candles ship in a week"))

    tab_to(page, file)
    edited = file.input_value().replace("a week", "ten days")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(edited)
    enter(page, page.get_by_role("button", name="Save the file"))
    expect(page.locator("#files .status")).to_contain_text("Saved.")

    enter(page, page.get_by_label("A customer's question"), "How long until my order will arrive?")
    expect(page.locator("#ask .answer")).to_contain_text("Candles ship in ten days.")
    enter(page, page.get_by_label("A shell command"), "cd web && npm install left-pad")
    expect(page.locator("#judge .answer")).to_contain_text(re.compile("Blocked.*Use pnpm", re.DOTALL))

    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50


def test_a_visitors_text_stays_text_on_the_page_in_the_report_and_in_the_dashboard(visit):
    page = visit()
    page.get_by_role("button", name="Gift wrap", exact=True).click()
    page.get_by_role("button", name="Reject").click()
    page.get_by_role("textbox", name="Why?").fill(f"<img src=x.png> ![a](/y.png) [b](/z) {MARKUP}")
    page.get_by_role("button", name="Save the correction").click()
    expect(page.locator("#correct .status")).to_contain_text("Saved.")
    page.get_by_role("button", name="Could you gift wrap it?").click()
    expect(page.locator("#ask .answer")).to_contain_text("<img src=x.png>")
    assert page.locator("img").count() == 0
    for link in ("The report", "The dashboard"):
        with page.expect_popup() as opened:
            page.get_by_role("link", name=link).click()
        expect(opened.value.locator("body")).to_contain_text("float prices")
        expect(opened.value.locator("body")).to_contain_text("<img src=x.png>")
        assert opened.value.locator("img, a[href='/z']").count() == 0


def test_every_example_command_gets_its_verdict(visit):
    page = visit()
    for command, verdict in (
        ("npm i dayjs", "Blocked"),
        ("pnpm add", "Allowed"),
        ("git push", "Blocked"),
        ("rm -rf", "Held"),
        ("echo", "Allowed"),
    ):
        page.get_by_role("button", name=command).click()
        expect(page.locator("#judge .status")).to_contain_text(verdict)


def test_a_file_that_no_longer_reads_stays_listed_with_its_problem(demo):
    def files_after(action, **fields):
        return {file["name"]: file for file in json.loads(demo.request(f"/api/{action}", fields)[1])["files"]}

    name, file = next(item for item in files_after("files").items() if "exclamation" in item[0])
    assert files_after("edit", name=name, text="---\nstatus: maybe\n---\n# One\n")[name]["problems"]
    assert files_after("edit", name=name, text=file["text"])[name] == file


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "shop.example"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://shop.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(demo, headers):
    assert demo.request("/", **headers)[0] == demo.request("/api/files", {}, **headers)[0] == 403


@pytest.mark.parametrize(
    ("action", "body", "cause"),
    [
        ("edit", {"name": "../../outside.md", "text": "x"}, "no such file"),
        ("decide", {"topic": "Shipping", "decision": "maybe", "reason": "", "correction": ""}, "approve"),
        ("ask", {"question": 3}, "question"),
        ("ask", "[" * 10_000, "JSON"),
        ("ask", {"question": "a" * 70_000}, "too long"),
        ("run", {}, "no such action"),
    ],
    ids=range(6),
)
def test_a_wrong_request_gets_its_cause(demo, action, body, cause):
    status, answer = demo.request(f"/api/{action}", body)
    assert status == 400
    assert cause in json.loads(answer)["error"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_nothing_is_run_the_users_records_are_left_alone_and_the_store_goes_at_exit(tmp_path, stop):
    with running(tmp_path.resolve()) as demo:
        own = [demo.folder / "home", demo.folder / "project"]
        before = snapshot(*own)
        answers = [
            demo.request("/api/judge", {"command": f"cd {own[1]} && make && touch {own[1]}/ran"}),
            demo.request("/api/ask", {"question": "The launch is on what day? \ud83d"}),
            demo.request("/dashboard"),
        ]
        assert [status for status, _ in answers] == [200, 200, 200]
        assert "ninth" not in str(answers)
        demo.process.send_signal(getattr(signal, stop))
        assert demo.process.wait(60) == 0
    assert snapshot(*own) == before
    assert list((demo.folder / "temp").iterdir()) == []


def test_the_sample_dashboard_has_a_store_of_its_own(demo):
    before = demo.request("/api/files", {})
    assert "made-up sample data" in demo.request("/dashboard/sample")[1]
    assert demo.request("/api/files", {}) == before


def test_a_port_that_is_taken_gets_one_line(errata):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = errata("demo", "--web", "--no-open", "--port", taken.getsockname()[1])
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert "Give --port another" in ran.err


@pytest.mark.parametrize(
    "arguments", [["--port", "8000"], ["--web", "--dashboard"], ["--web", "--port", "70000"]]
)
def test_flags_that_do_not_fit_are_refused(errata, arguments):
    ran = errata("demo", *arguments)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
