import re
from typing import Annotated

import pytest
import typer

from docs import generate
from errata.tools.arguments import Tool, one_of


@pytest.mark.parametrize("page", generate.PAGES)
def test_the_generated_reference_is_current(page):
    assert (generate.DOCS / page).read_text(encoding="utf-8") == generate.current(page), "Run `make docs`."


def test_a_new_tool_is_documented_from_its_signature(monkeypatch):
    def pour(wax: Annotated[str, one_of("soy", "bee", description="As <name>|<maker>")], jars: int = 1):
        """Call to pour."""

    monkeypatch.setattr(generate, "TOOLS", {"pour": Tool(pour, read_only=True)})
    assert "\n".join(generate.tools()).splitlines() == [
        "### `pour`",
        "Call to pour.",
        "Read-only.",
        "| Argument | Type | Meaning |",
        "|---|---|---|",
        r"| `wax` (required) | string | As &lt;name>\|&lt;maker>. One of `soy`, `bee`. |",
        "| `jars` | integer |  |",
    ]


def test_a_new_command_is_documented_from_its_signature_even_in_a_group(monkeypatch):
    app, candles = typer.Typer(), typer.Typer(help="Candles.")
    app.add_typer(candles, name="candles")

    @candles.command()
    def pour(wax: list[str], jars: Annotated[int, typer.Option(help="How many.")] = 0, wick: bool = True):
        """Pour some."""

    monkeypatch.setattr(generate, "application", lambda: typer.main.get_command(app))
    assert "\n".join(generate.commands()).splitlines()[-7:] == [
        "### `errata candles pour WAX...`",
        "Pour some.",
        "| Argument | Meaning |",
        "|---|---|",
        "| `WAX...` |  |",
        "| `--jars N` | How many. Default: `0`. |",
        "| `--wick`, `--no-wick` | Default: `--wick`. |",
    ]


@pytest.mark.parametrize(
    "page", [*generate.DOCS.glob("*.md"), *generate.DOCS.parent.glob("*.md")], ids=lambda p: p.name
)
def test_every_link_leads_to_a_page_and_a_heading(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\(([\w./-]*\.md|(?=#))#?([\w-]*)\)", prose):
        target = (page.parent / name if name else page).read_text(encoding="utf-8")
        headings = (
            re.sub(r"[^\w -]", "", line).strip().lower().replace(" ", "-")
            for line in re.findall("(?m)^#.*", target)
        )
        assert not anchor or anchor in headings, (name, anchor)


def test_the_choices_of_an_option_are_documented():
    reference = "\n".join(generate.commands())
    for choices in ("`text`, `github`", "`project`, `private`, `global`", "`claude-md`, `agents-md`"):
        assert f"One of {choices}" in reference
