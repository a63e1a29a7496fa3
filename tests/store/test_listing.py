import os
import sys
from pathlib import Path

import pytest

from errata.store.listing import MAX_DEPTH, Listing, kind_of, scan
from tests.conftest import write

posix = pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")


@pytest.fixture
def folder(home):
    return home / "shop" / ".errata"


def scanned(folder, cloned=True):
    listing = Listing()
    scan(folder, listing, cloned=cloned)
    files = [Path(file).relative_to(folder).as_posix() for file in listing.stamps]
    return files, {Path(p.file).relative_to(folder).as_posix(): p.message for p in listing.problems}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("rules/a.md", "rule"),
        ("rule/a.markdown", "rule"),
        ("Lessons/A.MD", "lesson"),
        ("decisions/2026/결정.md", "decision"),
        ("contexts/a.md", "context"),
    ],
)
def test_a_record_is_found_and_takes_its_folders_kind(folder, name, kind):
    file = write(folder / name, "x")
    assert scanned(folder) == ([name], {})
    assert kind_of(str(file), folder) == kind


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "rules/Readme.md",
        "reports/a.md",
        "rules/.a.md",
        "rules/a.md~",
        "rules/a.png",
        ".git/a.md",
    ],
)
def test_what_is_no_record_is_passed_over(folder, name):
    write(folder / name, "x")
    assert scanned(folder) == ([], {})


@pytest.mark.parametrize(
    ("name", "reported", "remedy"),
    [
        ("rules/a.md.txt", "rules/a.md.txt", "rename it to end in .md"),
        ("rules/tone", "rules/tone", "rename it to end in .md"),
        ("a.md", "a.md", "move it into rules/"),
        ("a.md.txt", "a.md.txt", "move it into rules/"),
        ("rulez/a.md", "rulez", "move it into rules/"),
    ],
)
def test_a_misplaced_record_is_named_with_its_remedy(folder, name, reported, remedy):
    write(folder / name, "x")
    files, problems = scanned(folder)
    assert files == []
    assert remedy in problems[reported]


def test_a_missing_folder_is_empty_and_is_not_created(folder):
    assert scanned(folder) == ([], {})
    assert not folder.exists()


def test_folders_are_read_down_to_the_limit(folder):
    deepest = "rules/" + "d/" * (MAX_DEPTH - 1)
    write(folder / deepest / "a.md", "x")
    write(folder / deepest / "d/b.md", "x")
    assert scanned(folder) == (
        [deepest + "a.md"],
        {deepest + "d": "not loaded: nested too deeply; move it higher"},
    )


@posix
@pytest.mark.parametrize(
    ("link", "target"),
    [("rules/a.md", "rules/a.md"), ("rules/more", "rules"), ("rules", "rules"), (".", ".")],
)
def test_a_link_out_of_the_folder_is_followed_only_in_the_users_own(folder, home, link, target):
    write(home / "outside/rules/a.md", "x")
    (folder / link).parent.mkdir(parents=True)
    (folder / link).symlink_to(home / "outside" / target)
    files, problems = scanned(folder)
    assert files == []
    assert "leads out of the records folder" in problems[link]
    assert len(scanned(folder, cloned=False)[0]) == 1


@posix
def test_inner_links_loops_and_pipes_add_no_records(folder):
    write(folder / "rules/a.md", "x")
    (folder / "rules/b.md").symlink_to("a.md")
    (folder / "rules/loop").symlink_to(".")
    os.mkfifo(folder / "rules/pipe.md")
    assert scanned(folder) == (["rules/a.md"], {})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_in_a_legacy_encoding_is_reported(folder):
    write(folder / "rules/caf\udce9.md", "x")
    assert scanned(folder) == ([], {"rules/caf?.md": "not loaded: its name is not UTF-8; rename it"})
