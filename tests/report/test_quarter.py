"""A quarter of a year with one team, on a moved clock."""

import datetime as dt

import pytest

RELEASE = {"name": "manual release", "cause": "The steps live in three places."}
NO_NPM = {"target": "command", "forbid": "^npm ", "catches": ["npm i"], "allows": ["pnpm i"]}


@pytest.fixture
def report(errata, in_a_clone, agent):
    """Saves a report and sums it up, if it is the same in a clone and agrees with `stats`."""

    def make():
        theirs = in_a_clone("report", "--no-save", "--json").json
        ours = errata("report", "--json").json
        assert summary(theirs) == summary(ours)
        stages = [pattern["stage"] for pattern in ours["patterns"]]
        for stats in (errata("stats", "--json").json, in_a_clone("stats", "--json").json):
            assert stats["fixes"] == ours["fixes"]
            assert stats["patterns"] == {stage: stages.count(stage) for stage in stats["patterns"]}
        return summary(ours)

    return make


def summary(report):
    keys = ("name", "stage", "count", "since_fix", "prescription_type", "prescription")
    since = report["since"] or {}
    return {
        "patterns": [tuple(pattern[key] for key in keys) for pattern in report["patterns"]],
        "fixes": {outcome: count for outcome, count in report["fixes"].items() if count},
        "news": {key: value for key, value in since.items() if value and key != "date"},
    }


def test_each_report_of_a_quarter_is_right_here_and_in_a_clone(agent, project, report, go_to_day):
    def log(day, lesson, **more):
        go_to_day(day)
        return agent.save("log", category="repetition", lesson=lesson, **more)

    def page():
        return (project / f".errata/reports/{dt.date.today()}-report.md").read_text(encoding="utf-8")

    release = [log(0, "Tag before publishing"), log(2, "Update the changelog"), log(4, "Bump the version")]
    tone = [log(5, "Keep summaries short"), log(6, "No emoji in commits")]
    log(7, "Join the VPN before you deploy to staging")
    log(8, "Join the VPN before you deploy to staging servers")
    go_to_day(9)
    assert [pattern[1:3] for pattern in report()["patterns"]] == [("guessed", 2), *[("once", 1)] * 5]
    assert "This is the first report." in page()

    go_to_day(10)
    skill = {"prescription_type": "skill", "prescription": "A release skill."}
    agent.call("report", patterns=[{**RELEASE, "ids": release, **skill}, {"name": "tone", "ids": tone}])
    one_offs = [("", "once", 1, 0, "rule", "")] * 2
    prescribed = ("manual release", "confirmed", 3, 0, "skill", "A release skill.")
    go_to_day(14)
    assert report() == {
        "patterns": [prescribed, ("tone", "confirmed", 2, 0, "rule", ""), *one_offs],
        "fixes": {},
        "news": {},
    }
    assert "**Cause:** The steps live in three places." in page()

    go_to_day(15)
    agent.call("report", patterns=[{"name": "tone", "ids": tone, "declined": True}])
    declined = ("tone", "declined", 2, 0, "rule", "")
    go_to_day(20)
    assert report()["patterns"] == [prescribed, declined, *one_offs]
    assert "## Declined\n\n- tone (2)\n" in page()

    go_to_day(21)
    agent.call("resolve", ids=release, resolution="Wrote the release skill", prescription_type="skill")
    go_to_day(28)
    assert report() == {
        "patterns": [declined, *one_offs],
        "fixes": {"held": 1},
        "news": {"fixed": ["manual release"]},
    }

    relapse = log(40, "Push the tag too", pattern="Manual release")
    go_to_day(42)
    assert report() == {
        "patterns": [("manual release", "failed", 4, 1, "script", ""), declined, *one_offs],
        "fixes": {"failed": 1},
        "news": {"corrections": 1, "recurred": ["manual release"], "failed": ["manual release"]},
    }
    assert "Times seen: 4, of which 1 since the fix." in page()
    assert "**Tried:** Wrote the release skill (skill, " in page()

    script = {"prescription_type": "script", "prescription": "One script, `scripts/release.ts`."}
    agent.call("report", patterns=[{"name": "manual release", "ids": [relapse], **script}])
    go_to_day(49)
    assert report()["patterns"][0] == ("manual release", "failed", 4, 1, *script.values())

    go_to_day(50)
    agent.call("resolve", ids=[relapse], resolution="Wrote release.ts", prescription_type="script")
    log(70, "Keep summaries short")
    go_to_day(90)
    assert report() == {
        "patterns": [("tone", "confirmed", 3, 0, "rule", ""), *one_offs],
        "fixes": {"held": 1, "failed": 1},
        "news": {"corrections": 1, "recurred": ["tone"], "fixed": ["manual release"]},
    }
    assert "## Fixed, and not back since\n\n- manual release: Wrote release.ts (script, " in page()


@pytest.mark.parametrize("day", [1, 2])
def test_a_rule_that_takes_over_the_lessons_carries_out_a_prescribed_check(agent, report, go_to_day, day):
    go_to_day(0)
    ids = [agent.save("log", category="repetition", lesson=text) for text in ("Use pnpm", "npm broke it")]
    go_to_day(1)
    agent.call("report", patterns={"name": "npm", "ids": ids, "prescription_type": "check"}, save=False)
    go_to_day(day + 0.1)
    agent.call("add_rule", title="Use pnpm, never npm", supersedes=ids, checks=[NO_NPM])
    assert report()["patterns"] == []
    go_to_day(9)
    agent.call("log", category="repetition", lesson="It ran npx", pattern="npm")
    assert report()["patterns"] == [("npm", "confirmed", 3, 0, "skill", "")]


@pytest.mark.parametrize("superseded", ["a", "ab"])
def test_resolving_a_lesson_that_became_a_check_takes_that_type(agent, memory, lesson, superseded):
    for id in "ab":
        lesson(id, f"Lesson {id}")
    agent.call("report", patterns={"name": "npm", "ids": ["a", "b"], "prescription_type": "check"})
    agent.call("add_rule", title="Use pnpm", supersedes=list(superseded), checks=[NO_NPM])
    agent.call("resolve", ids=["a", "b"], resolution="Added a check")
    assert [memory.get(id).prescription for id in "ab"] == ["check", "check"]


@pytest.mark.parametrize("resolved", [("", "", ""), ("2025-04-01", "2025-04-01", "2025-04-02")])
def test_one_fix_counts_once_if_resolved_by_hand_or_over_two_days(lesson, report, resolved):
    fix = {"pattern": "release", "status": "resolved", "resolution": "Wrote the script"}
    for number, day in enumerate(resolved, 1):
        lesson(number, f"Lesson {number}", date=f"2025-03-0{number}", resolved=day, **fix)
    assert report()["fixes"] == {"held": 1}
    lesson("back", "Push the tag", date="2025-05-01", pattern="release")
    assert report()["fixes"] == {"failed": 1}
