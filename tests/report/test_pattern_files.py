import datetime as dt

import pytest

from errata.records.record import Record
from tests.conftest import snapshot, write

TODAY = dt.date.today()
RELEASE = {
    "name": "manual release",
    "ids": ["a", "b"],
    "cause": "The steps live in three places.",
    "prescription_type": "script",
    "prescription": "One script, `scripts/release.ts`.",
}
AS_WRITTEN = f"""---
prescription: script
date: {TODAY}
---

# manual release

## Cause

The steps live in three places.

## Prescription

One script, `scripts/release.ts`.
"""


@pytest.fixture
def file(agent, project, lesson):
    lesson("a", "Tag before publishing")
    lesson("b", "Update the changelog")
    agent.call("report", patterns=[RELEASE], save=False)
    return project / ".errata/patterns/manual-release.md"


@pytest.fixture
def first(errata):
    def pattern(*keys):
        found = errata("report", "--no-save", "--json").json["patterns"][0]
        return tuple(found[key] for key in keys)

    return pattern


def test_a_pattern_is_a_file_that_is_no_record(file, agent, errata, first):
    assert file.read_text(encoding="utf-8") == AS_WRITTEN
    assert first("cause", "prescription_type", "prescription") == tuple(RELEASE.values())[2:]
    assert "three places" not in agent.call("recall_corrections", task="the steps live in three places")
    assert (errata("stats", "--json").json["total"], errata("doctor").code) == (2, 0)


@pytest.mark.parametrize(
    "typed",
    [
        AS_WRITTEN.replace("\n", "\r\n").encode("utf-16"),
        AS_WRITTEN.replace("prescription: script", "Prescription : 'Script'  # for now"),
        AS_WRITTEN.replace("\n\n", "\n").replace("## Cause", "### cause:"),
        AS_WRITTEN.replace(str(TODAY), f"{TODAY:%d %B %Y}").replace("# manual release\n", ""),
        # As mdformat leaves it without its plugin for headers.
        "_" * 70 + f"\n\n## prescription: script date: {TODAY}\n" + AS_WRITTEN.rpartition("---\n")[2],
        AS_WRITTEN + "\n<!-- Ask Kim -->\n\n## Notes\n\nMine.\n",
    ],
)
def test_it_is_read_as_people_type_it(file, errata, first, typed):
    write(file, typed)
    assert first("count", "cause", "prescription_type", "prescription") == (2, *tuple(RELEASE.values())[2:])
    assert errata("doctor").code == 0


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("date:", "declinde: true\ndate:", "Did you mean `declined`?"),
        ("date:", "declined: perhaps\ndate:", "write true or false"),
        ("prescription: script", "prescription: write a script", "write one of rule,"),
        (str(TODAY), "01/02/2026", "is ambiguous"),
        ("date:", "status: declined\ndate:", "write `declined: true`"),
        ("## Cause", "declined: true\n\n## Cause", "is only text"),
        ("## Cause", "## Root cause", "below the heading `## Cause`"),
        ("## Cause\n\n", "**Cause:** ", "below the heading `## Cause`"),
        ("## Prescription", "## Fix", "below the heading `## Prescription`"),
        ("## Cause", "<<<<<<< HEAD", "not loaded: conflict marker"),
    ],
)
def test_what_is_not_understood_is_told_and_loses_no_record(file, errata, first, old, new, told):
    write(file, AS_WRITTEN.replace(old, new))
    doctor = errata("doctor")
    assert doctor.code == 1 and told in doctor.out
    assert told in errata("report", "--no-save").out
    assert first("count") == (2,)


def test_a_file_that_does_not_read_is_not_replaced(file, agent, project):
    write(file, "<<<<<<< HEAD\n")
    before = snapshot(project)
    assert "conflict marker" in agent.refused("report", patterns=[RELEASE])
    assert snapshot(project) == before


def test_either_its_name_or_its_heading_can_change_and_it_can_go(file, errata, first, lesson):
    moved = file.rename(file.with_name("shipping.md"))
    assert first("name", "count", "prescription_type") == ("manual release", 2, "script")
    write(moved.rename(file), AS_WRITTEN.replace("# manual release", "# Releasing by hand"))
    lesson("c", "Bump the version", pattern="releasing by hand")
    assert first("name", "count", "prescription_type") == ("Releasing by hand", 3, "script")
    file.rename(moved)
    write(moved, AS_WRITTEN.replace("# manual release", "# Shipping"))
    assert 'no record belongs to the pattern "Shipping"' in errata("doctor").out
    moved.unlink()
    assert first("name", "count", "prescription_type") == ("manual release", 2, "rule")


def test_the_heading_can_change_where_the_files_name_is_cut_short(agent, project, lesson, first):
    name = "the agent forgets to regenerate the API client after a change of the schema"
    lesson("a", "Run codegen")
    agent.call("report", patterns={"name": name, "ids": "a", "prescription_type": "script"})
    [file] = project.glob(".errata/patterns/*.md")
    write(file, file.read_text(encoding="utf-8").replace(name, "Stale client"))
    assert first("name", "prescription_type") == ("Stale client", "script")


def test_two_files_of_one_name_are_told(file, errata):
    write(file.with_name("release.md"), AS_WRITTEN)
    assert "manual-release.md has the same name" in errata("doctor").out


def test_one_name_that_is_sent_twice_is_one_pattern(agent, lesson, first):
    for id in "ab":
        lesson(id, f"Lesson {id}")
    agent.call("report", patterns=[{"name": "Manual release", "ids": "a"}, RELEASE | {"ids": "b"}])
    assert first("name", "count", "prescription_type") == ("manual release", 2, "script")


def test_a_regrouping_changes_only_what_it_sends(file, agent):
    mine = AS_WRITTEN.replace("script\n", "script # agreed\nowner: kim\n") + "\n## Notes\n\nMine.\n"
    write(file, mine)
    agent.call("report", patterns={"name": "Manual-Release", "ids": "a", "cause": "Nobody owns it."})
    assert file.read_text(encoding="utf-8") == mine.replace(RELEASE["cause"], "Nobody owns it.")


def test_a_prescription_that_was_carried_out_does_not_return_with_a_relapse(file, agent, memory, first):
    agent.call("resolve", ids=["a", "b"], resolution="Wrote it")
    assert memory.get("a").prescription == "script"
    again = agent.save("log", category="repetition", lesson="Push the tag")
    agent.call("report", patterns={"name": "manual release", "ids": again})
    assert first("stage", "prescription_type", "prescription") == ("failed", "mcp", "")
    assert "release.ts" not in file.read_text(encoding="utf-8")


@pytest.mark.parametrize("date", ["date: 2025-03-02", ""])
def test_a_type_that_was_not_tried_stands_whatever_the_files_date(project, lesson, first, date):
    lesson("a", "Tag first", pattern="release", status="resolved", resolved="2025-03-05", prescription="rule")
    lesson("b", "Push the tag", pattern="release", date="2025-04-01")
    write(project / ".errata/patterns/release.md", f"---\nprescription: script\n{date}\n---\n")
    assert first("stage", "prescription_type") == ("failed", "script")


def test_a_file_written_by_hand_keeps_its_prescription_when_records_join(project, agent, lesson, first):
    write(project / ".errata/patterns/mine.md", AS_WRITTEN)
    lesson("a", "Tag first")
    agent.call("report", patterns={"name": "manual release", "ids": "a"})
    assert first("prescription_type", "prescription") == ("script", RELEASE["prescription"])


def test_a_declined_pattern_is_only_listed_until_it_happens_again(file, agent, first):
    answer = agent.call("report", patterns=[RELEASE | {"declined": True}])
    assert "Declined, and not seen since:\n- manual release, 2 times\n" in answer
    agent.call("report", patterns=[RELEASE])
    assert first("stage", "declined") == ("declined", True)
    agent.call("log", category="repetition", lesson="Push the tag", pattern="manual release")
    assert first("stage", "count", "prescription_type") == ("confirmed", 3, "script")
    agent.call("report", patterns=[RELEASE])
    assert first("stage") == ("confirmed",)


def test_a_private_record_leaves_no_trace_in_the_repository(file, agent, memory, project, first):
    def private(title):
        return memory.save(Record("lesson", title, scope="private")).record.id

    one, other = private("Zebra stripes are my own worry"), private("Zebra again")
    agent.call("report", patterns=[{"name": "zebras", "ids": [other], "prescription": "Zebra"}])
    agent.call("report", patterns=[RELEASE | {"ids": [one]}])
    assert "is private" in agent.refused("report", patterns=[RELEASE | {"cause": f"See {one}"}])
    assert first("name", "count") == ("manual release", 3)
    assert "Prescription: rule: Zebra" in agent.call("report")
    committed = b"".join(snapshot(project).values()).decode()
    assert "Times seen: 2." in committed
    assert not any(word in committed.lower() for word in ("zebra", one, other))


@pytest.mark.parametrize("name", ["../../up", "CON", "readme", "???", "배포 절차", "a: b #c", "x" * 300])
def test_any_name_gets_a_file_that_is_read_back(agent, project, lesson, first, name):
    lesson("a", "Tag before publishing")
    agent.call("report", patterns={"name": name, "ids": "a", "prescription_type": "skill"})
    assert first("name", "prescription_type") == (name, "skill")
    assert len(list(project.glob(".errata/patterns/*.md"))) == 1


def test_a_link_out_of_the_repository_is_neither_read_nor_written(agent, project, lesson, tmp_path):
    outside = write(tmp_path / "outside/manual-release.md", AS_WRITTEN).parent
    for id in "ab":
        lesson(id, f"Lesson {id}", pattern="manual release")
    (project / ".errata/patterns").symlink_to(outside)
    assert "three places" not in agent.call("report", save=False)
    before = snapshot(outside)
    assert "leads out of" in agent.refused("report", patterns=[RELEASE])
    assert snapshot(outside) == before


@pytest.mark.parametrize("name", ["manual release", "Releasing by hand"])
def test_a_relapse_under_either_name_is_told_once_for_one_fix(file, agent, name):
    write(file, file.read_text("utf-8").replace("# manual release", "# Releasing by hand"))
    agent.call("resolve", ids=["a", "b"], resolution="One script", prescription_type="script")
    answer = agent.call("log", category="repetition", lesson="Sign the archive", pattern=name)
    assert answer.count("its fix failed") == 1


def test_names_that_differ_in_a_languages_sign_are_two_patterns(agent, errata, lesson):
    for id in "abcd":
        lesson(id, f"Lesson {id}")
    patterns = [{"name": "C++ build", "ids": ["a", "b"]}, {"name": "C# build", "ids": ["c", "d"]}]
    agent.call("report", patterns=patterns, save=False)
    found = errata("report", "--no-save", "--json").json["patterns"]
    assert sorted((each["name"], each["count"]) for each in found) == [("C# build", 2), ("C++ build", 2)]
