"""Files as people save them, through the tools and commands."""

import pytest

from tests.conftest import snapshot, write

CLEAN = (
    "---\nstatus: open\ntags: [api, db]\ndate: 2026-07-25\n---\n"
    "# Wrap it in a transaction\n\n## What happened\nIt broke.\n"
)
AWKWARD = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "old-mac": CLEAN.replace("\n", "\r").encode(),
    "capitals": CLEAN.replace("status", "Status").replace("tags", "TAGS").encode(),
    "obsidian": CLEAN.replace(" [api, db]", '\n  - "#api"\n  - "#db"\naliases:\ncssclasses: []').encode(),
    "loose": CLEAN.replace("[api, db]", "#api #db").replace(" 2026-07-25", "July 25, 2026").encode(),
    "dots": ("\n\n" + CLEAN.replace("\n---\n", "\n...\n").rstrip()).encode(),
}
# The file, its bytes, the line at fault, and a part of the remedy.
UNREADABLE = [
    ("rules/legacy.md", "# One\n\n한글\n".encode("cp949"), 3, "save the file as UTF-8"),
    ("rules/merge.md", "# One\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> fix\n", 2, "finish the merge"),
    ("rules/unclosed.md", "---\nstatus: open\n# One\n", 1, "add a `---` line"),
    ("rules/late.md", "# One\n---\nstatus: archived\n---\n", 3, "put it first"),
    ("rules/newer.md", "---\nid: a\nformat: 2\n---\n# One\n", 3, "upgrade Errata"),
    ("rules/status.md", "---\nstatus: done?\n---\n# One\n", 2, "write open, resolved or archived"),
    ("rules/notepad.md.txt", "# One\n", 1, "rename it"),
    ("stray.md", "# One\n", 1, "move it into rules/"),
]
DOUBTFUL = [
    ("rules/date.md", "---\ndate: 03/04/2026\n---\n# One\n", 2, "write 2026-03-04 or 2026-04-03"),
    ("rules/twice.md", "---\ntags: a\ntags: b\n---\n# One\n", 3, "keep one"),
    ("rules/glob.md", "---\ntags: a\npaths: '*a*b*c*d*e*f*g*h'\n---\n# One\n", 3, "simplify it"),
    ("rules/pattern.md", "---\nchecks: [{target: edit, forbid: '('}]\n---\n# One\n", 1, "correct it"),
]


@pytest.fixture
def bad_files(project):
    for name, data, _, _ in UNREADABLE + DOUBTFUL:
        write(project / ".errata" / name, data)


@pytest.mark.parametrize("cache", ["cold", "warm"])
def test_doctor_lists_every_bad_file_with_its_line_and_remedy(bad_files, errata, cache):
    if cache == "warm":
        errata("list")
    ran = errata("doctor")
    lines = ran.out.partition("Stale:")[0].splitlines()
    listed = dict(line.split(": ", 1) for line in lines if line.startswith(".errata/"))
    remedies = {f".errata/{name}:{line}": remedy for name, _, line, remedy in UNREADABLE + DOUBTFUL}
    assert (ran.code, listed.keys()) == (1, remedies.keys())
    assert [place for place, remedy in remedies.items() if remedy not in listed[place]] == []
    assert len(errata("doctor", "--json").json["problems"]) == len(remedies)


def test_bad_files_hide_no_record_and_no_check(bad_files, project, agent, errata):
    write(
        project / ".errata/rules/good.md", "---\nchecks: [{target: command, forbid: ^npm}]\n---\nUse pnpm\n"
    )
    assert {row["id"] for row in errata("list", "--json").json} == {
        "good",
        "date",
        "twice",
        "glob",
        "pattern",
    }
    answer = agent.before("Bash", command="npm i")
    assert answer.permission == "deny"
    assert "a check is off" in answer.notice
    assert f"For {len(UNREADABLE + DOUBTFUL) - 2} more" in answer.notice


def test_no_tool_rewrites_a_file_that_it_cannot_read(bad_files, project, agent):
    before = snapshot(project)
    for name, *_ in UNREADABLE:
        agent.refused("revise", id=f".errata/{name}", status="archived")
        agent.refused("forget", id=f".errata/{name}")
    assert snapshot(project) == before


def test_awkward_files_are_changed_by_each_tool_and_come_back_byte_for_byte(project, agent, memory, errata):
    files = {name: write(project / f".errata/lessons/{name}.md", data) for name, data in AWKWARD.items()}
    agent.call("report", patterns=[{"name": "writes", "ids": list(files)}], save=False)
    agent.call("resolve", ids=list(files), resolution="Fixed: see #12")
    for name, file in files.items():
        agent.call("revise", id=name, changes={"user_wanted": "All or none"})
        record = memory.get(name)
        assert (record.status, record.pattern, record.resolution) == ("resolved", "writes", "Fixed: see #12")
        assert (record.tags, str(record.date)) == (("api", "db"), "2026-07-25")
        assert (record.what_happened, record.user_wanted) == ("It broke.", "All or none")
        assert errata("restore", name, "--back", 3).code == 0
        assert file.read_bytes() == AWKWARD[name]
    assert errata("doctor").code == 0


@pytest.mark.parametrize(
    "header",
    ["chekcs:\n  - target: command\n    forbid: ^npm", "checks:\n  - target: command\n    forbid: /^npm/"],
)
def test_the_user_is_told_once_of_a_check_that_is_off_whatever_else_is_wrong(agent, project, header):
    write(project / ".errata/lessons/a.md", "---\ndate: soon\n---\n# A")
    write(project / ".errata/rules/pnpm.md", f"---\n{header}\n---\n# Use pnpm")
    first, second = agent.prompt("hello there"), agent.prompt("go on")
    assert "a check is off. .errata/rules/pnpm.md:" in first.notice and not second.notice
