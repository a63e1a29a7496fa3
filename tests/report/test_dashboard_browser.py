"""The page in a real Chromium."""

import datetime as dt
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import unavailable, write

MARKUP = """</script><script>document.title="ran"</script><img src=x.png> & {{ 7 * 7 }} "'"""
KOREAN = "배송비는 할인 전 금액으로 계산한다"
PHONE = {"width": 320, "height": 640}
_OFFLINE = ("quic", "background-networking", "component-update", "sync")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        unavailable("chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--no-first-run", *(f"--disable-{name}" for name in _OFFLINE)]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser, errata, project):
    """Opens the dashboard, which must ask for nothing but itself and log no error."""
    pages, surprises = [], []

    def visit_with(**options):
        url = Path(errata("dashboard", "--no-open").out.strip()).as_uri()
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("request", lambda request: request.url == url or surprises.append(request.url))
        page.on("console", lambda message: surprises.append(message.text))
        page.on("pageerror", lambda error: surprises.append(error.message))
        page.goto(url)
        page.surprises = surprises
        return page

    yield visit_with
    for page in pages:
        page.close()
    assert surprises == []


def stock(project, count):
    """The newest record holds markup wherever it can, and links to the oldest, which is in Korean."""
    for number in range(1, count - 1):
        day = dt.date.today() - dt.timedelta(days=1 + number % 200)
        folder = ("lessons", "rules", "context")[number % 3]
        text = f"---\ndate: {day}\npattern: p{number % 7}\n---\n# Candle number{number}x\n"
        write(project / f".errata/{folder}/n{number}.md", text)
    quoted = "'{}'".format(MARKUP.replace("'", "''"))
    header = f"date: {dt.date.today()}\nrelated: [oldest]\nid: {quoted}\npattern: {quoted}\ntags: [{quoted}]"
    write(project / ".errata/lessons/new.md", f"---\n{header}\n---\n# {MARKUP}\n\n{MARKUP}\n\n{'w' * 300}\n")
    write(
        project / ".errata/patterns/p.md", f"---\nprescription: rule\n---\n# {MARKUP}\n## Cause\n{MARKUP}\n"
    )
    write(project / ".errata/rules/oldest.md", f"---\ndate: 2020-01-01\n---\n# {KOREAN}\n")


def listed(page):
    return page.locator("#record-list > :not([hidden]) .title")


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def test_an_empty_store_says_how_to_begin_and_names_a_broken_file(visit, project):
    write(project / ".errata/rules/broken.md", "---\nstatus: perhaps\n---\nA rule")
    page = visit(viewport=PHONE)
    expect(page.locator("#overview")).to_contain_text("Nothing is recorded yet")
    expect(page.locator("#overview")).to_contain_text("/errata:setup")
    expect(page.locator("#attention")).to_contain_text(".errata/rules/broken.md:")
    assert overflow(page) == 0


@pytest.mark.parametrize("count", [20, 5000])
def test_any_record_is_found_and_read_by_keyboard_on_a_phone(visit, project, count):
    stock(project, count)
    page = visit(viewport=PHONE)
    expect(page.locator("#found")).to_have_text(f"{count:,} records, newest first")
    expect(listed(page)).to_have_count(15)
    page.keyboard.press("/")
    page.keyboard.type("금액 배송비")
    expect(listed(page)).to_have_text([KOREAN])
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("details[open] .path")).to_have_text(".errata/rules/oldest.md")
    assert overflow(page) == 0

    page.keyboard.press("/")
    page.keyboard.type("NUMBER17x")
    expect(listed(page)).to_have_text(["Candle number17x"])
    page.keyboard.type("z")
    expect(page.locator("#found")).to_have_text("No record matches")
    page.keyboard.press("Escape")
    expect(listed(page)).to_have_count(15)


def test_a_records_text_stays_text(visit, project):
    stock(project, 20)
    page = visit(viewport=PHONE)
    listed(page).first.click()
    expect(listed(page).first).to_have_text(MARKUP)
    expect(page.locator("#patterns h3", has_text=MARKUP)).to_have_count(1)
    assert (page.title(), page.locator("script, img").count(), overflow(page)) == ("Errata: shop", 1, 0)


def test_the_policy_would_stop_a_script_that_slipped_in(visit):
    page = visit()
    with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
        page.evaluate(
            "document.body.append(Object.assign(document.createElement('script'), {text: 'ran=1'}))"
        )
    assert page.evaluate("window.ran") is None
    page.surprises.clear()


def test_links_filters_and_paging_reach_hidden_records(visit, project):
    stock(project, 20)
    page = visit()
    listed(page).first.click()
    for _ in range(2):
        page.locator("details[open] .link a").first.click()
        expect(page.locator("summary:focus")).to_contain_text(KOREAN)
        page.select_option("#kind", "lesson")
        expect(listed(page)).to_have_count(7)
    page.select_option("#kind", "")
    page.locator("#records .more").press("Enter")
    expect(listed(page)).to_have_count(20)
    expect(page.locator("summary").nth(15)).to_be_focused()
    expect(page.locator("#records .more")).to_be_hidden()


def test_a_check_is_shown_and_found_as_written_and_only_text_is_searched(visit, project):
    forbids = ["::error", "a  b", r"postgres://\w+:\w+@"]
    for number, forbid in enumerate(forbids):
        header = f"date: 2026-01-01\nchecks:\n  - target: edit\n    forbid: '{forbid}'"
        write(project / f".errata/rules/n{number}.md", f"---\n{header}\n---\n# Never {number}\n")
    page = visit()
    for forbid in forbids:
        page.fill("#search", forbid.replace("a  b", "n1"))
        expect(listed(page)).to_have_count(1)
        listed(page).click()
        assert page.locator("details:not([hidden]) .check code").last.inner_text() == forbid
    for word in ("md", "rule", "2026", "forbid"):
        page.fill("#search", word)
        expect(page.locator("#found")).to_have_text("No record matches")


def test_the_same_record_opens_after_the_page_is_written_again(visit, project, errata):
    stock(project, 20)
    page = visit()
    listed(page).first.click()
    page.locator("details[open] .link a").click()
    write(project / ".errata/rules/newer.md", "---\ndate: 2021-01-01\n---\n# Between the two\n")
    errata("dashboard", "--no-open")
    page.reload()
    expect(page.locator("details[open] .title")).to_have_text([KOREAN])


def test_a_phone_shows_each_weeks_number_and_keeps_a_long_title_short(visit, project, lesson):
    for week in range(26):
        lesson(f"n{week}", "Mind the long title " * 200, date=dt.date.today() - dt.timedelta(weeks=week))
    page = visit(viewport=PHONE)
    expect(page.locator(".chart text:visible")).to_have_text(["1"] * 12)
    for part in ("#pattern-list > li", "summary"):
        assert page.locator(part).first.bounding_box()["height"] < PHONE["height"] * 0.75


def test_without_scripts_every_record_shows(visit, project):
    stock(project, 20)
    expect(visit(java_script_enabled=False).locator("summary:visible")).to_have_count(20)


@pytest.mark.parametrize(("scheme", "colour"), [("light", "247, 246, 243"), ("dark", "19, 21, 25")])
def test_the_page_follows_the_systems_colours(visit, scheme, colour):
    expect(visit(color_scheme=scheme).locator("body")).to_have_css("background-color", f"rgb({colour})")
