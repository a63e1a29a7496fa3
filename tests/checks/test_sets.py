"""Model-written rules and events, through the hook: every violation is caught, and nothing else."""

import json
import re
from pathlib import Path

import pytest

from tests.conftest import write

DATA = Path(__file__).parents[1] / "data/checks"


def rows(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("prefix", ["", "more-"])
def test_each_event_breaks_exactly_its_rules(prefix, project, rule, agent):
    for row in rows(f"{prefix}rules.jsonl"):
        rule(row["key"], *row["checks"], title=row["title"])
    wrong = []
    for event in rows(f"{prefix}events.jsonl"):
        if event["tool"] == "Stop":
            said = agent.hook("Stop", last_assistant_message=event["reply"]).get("reason", "")
        else:
            file = project / event["tool_input"].get("file_path", "unused")
            if "existing" in event:
                write(file, event["existing"])
            said = agent.before(event["tool"], **event["tool_input"]).reason
            file.unlink(missing_ok=True)
        if sorted(re.findall(r"(?m)^\[(.+?)\]", said)) != sorted(event["violates"]):
            wrong.append((event, said))
    assert wrong == []
