import shlex
from pathlib import Path

import pytest

from tests.conftest import snapshot


@pytest.mark.parametrize("model", ["minilm", "none", "missing"])
def test_the_demo_tells_its_story_and_leaves_the_users_files_alone(
    errata, shop, home, request, monkeypatch, model
):
    first_line = "No model is at hand, so recall uses keywords alone."
    if model == "minilm":
        first_line = f"Recall uses {request.getfixturevalue('minilm')}."
    elif model == "missing":
        monkeypatch.setenv("ERRATA_MODEL", str(home / "no-model"))
    before = snapshot(shop, home)
    ran = errata("demo")
    assert (ran.code, ran.out.splitlines()[0]) == (0, first_line)

    briefing, shipping, wrap, rest = " ".join(ran.out.split()).split(" it reads:")
    assert "No exclamation marks in replies" in briefing.partition("It starts with the briefing:")[2]
    assert "5 to 7 working days" in shipping
    assert "handwritten card" in wrap
    assert rest.startswith(" (nothing: no earlier correction applies)")
    assert "Prescriptions that failed: - float prices, 2 times, 1 since the fix" in rest
    assert "Errata blocked this call" in rest
    assert "r-7k3m9q" not in ran.out
    assert snapshot(shop, home) == before


def test_keep_leaves_a_project_that_the_other_commands_read(errata, tmp_path, monkeypatch):
    kept = tmp_path.resolve() / "new/shop"
    assert errata("demo", "--keep", kept).out.endswith(f"The records are in {kept / '.errata'}\n")
    monkeypatch.chdir(kept)
    assert errata("stats", "--json").json["by_kind"] == {"rule": 2, "decision": 3, "lesson": 2, "context": 0}
    assert len(list(kept.glob(".errata/reports/*.md"))) == 1


def test_the_sample_dashboard_outlasts_the_demo_and_shows_none_of_the_users_records(errata, shop, home):
    before = snapshot(shop, home)
    file = Path(errata("demo", "--dashboard", "--no-open").out.strip())
    after = snapshot(shop, home)
    html = " ".join(after.pop(file).decode().split())
    assert after == before
    for words in (
        "made-up sample data",
        "you correct it less",
        "fix failed",
        "needs a check",
        "<b>10 times</b>",
        "The payment API returns floats",
        "<b>3 of 4</b>",
    ):
        assert words in html
    assert "<b>18</b> in all" in html
    assert "r-7k3m9q" not in html


def test_a_kept_sample_says_how_to_get_its_figures_again(errata, tmp_path, monkeypatch):
    kept, page = tmp_path / "my shop", tmp_path / "page.html"
    told = errata("demo", "--dashboard", "--no-open", "--out", page, "--keep", kept).out
    monkeypatch.chdir(kept)
    for setting in shlex.split(told.splitlines()[-2])[:2]:
        monkeypatch.setenv(*setting.split("=", 1))
    stats = errata("stats", "--json").json
    assert f"<b>{stats['activity']['blocked']}</b> in all" in page.read_text(encoding="utf-8")
    assert (stats["activity"]["blocked"], max(each["corrected_again"] for each in stats["busiest"])) == (
        18,
        4,
    )


def test_out_is_refused_without_the_dashboard(errata):
    ran = errata("demo", "--out", "page.html")
    assert (ran.code, ran.err) == (2, "errata: --out names the dashboard's file. Add --dashboard.\n")
