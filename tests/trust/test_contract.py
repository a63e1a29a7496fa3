"""What programs may rely on, a line for each fact. Lines are only ever added to contract.txt."""

import inspect
import os
import re
from dataclasses import MISSING, fields
from pathlib import Path

import errata as package
from errata import settings
from errata.cli import application
from tests.conftest import git, write
from tests.trust.test_old_data import lay_out

CONTRACT = Path(__file__).with_name("contract.txt")
METHODS = (
    "__init__",
    "save",
    "get",
    "read",
    "recall",
    "search",
    "revise",
    "resolve",
    "forget",
    "restore",
    "share",
    "mute",
    "unmute",
    "close",
)
RECORD_FIELDS = {each.name for each in fields(package.Record)}
CALLS = (
    "add Tidy",
    "list",
    "show tone",
    "recall pnpm",
    "stats",
    "report",
    "prune --similarity 0",
    "doctor",
    "index",
    "check --base main",
    "scan said.jsonl",
    "import",
    "import CLAUDE.md",
    "export --to agents-md",
    "publish --remove",
    "resolve d- -m Fixed",
    "mute tone",
    "unmute tone",
    "forget tone",
    "restore",
    "restore tone",
)


def schema_facts(prefix, schema):
    yield f"{prefix} requires [{' '.join(sorted(schema.get('required', ())))}]"
    for name, each in schema.get("properties", {}).items():
        yield f"{prefix} {name}: {each.get('type', 'any')} {each.get('items', {}).get('type', '')}".rstrip()
        yield from (f"{prefix} {name} may be {choice}" for choice in each.get("enum", ()))
        if "properties" in each.get("items", {}):
            yield from schema_facts(f"{prefix} {name}[]", each["items"])


def command_facts():
    for name, command in application().commands.items():
        yield f"command {name} requires [{' '.join(each.name for each in command.params if each.required)}]"
        for each in command.params:
            spellings = (*each.opts, *each.secondary_opts)
            yield from (f"command {name} {spelling} = {each.default!r}" for spelling in spellings)


def json_facts(prefix, value):
    if isinstance(value, list):
        yield from (fact for item in value for fact in json_facts(f"{prefix}[]", item))
    elif isinstance(value, dict):
        # A record has one shape wherever it is, and which lists hold one depends on the day.
        is_record = value.keys() >= RECORD_FIELDS
        if is_record and prefix.count("[]") < 2 and "similar" not in prefix:
            yield f"{prefix} is a record"
        for name, item in value.items():
            if is_record and name in RECORD_FIELDS:
                yield f"json record .{name}"
                continue
            yield f"{prefix}.{name}"
            if not name.startswith("by_"):
                yield from json_facts(f"{prefix}.{name}", item)


def python_facts():
    yield from (f"python errata.{name}" for name in package.__all__)
    for name in METHODS:
        for position, each in enumerate(inspect.signature(getattr(package.Memory, name)).parameters.values()):
            place = "keyword" if each.kind == each.KEYWORD_ONLY else position
            default = "" if each.default is each.empty else f" = {each.default!r}"
            yield f"python Memory.{name} {place} {each.name}{default}"
    for kind in (package.Record, package.Saved, package.Match, package.Settings):
        for each in fields(kind):
            yield f"python {kind.__name__}.{each.name}{' is required' * (each.default is MISSING)}"
    yield f"python Match.score = {package.Match(package.Record('rule', ''), 1.0, 2.0, 4.0).score}"
    # Programs may pass a record's fields by position.
    yield from (
        f"python Record {position} {each.name}" for position, each in enumerate(fields(package.Record))
    )
    yield from (f"variable {name}" for name in re.findall(r'"([A-Z]+_[A-Z_]+)"', inspect.getsource(settings)))


def asks_for_less(facts, released):
    """An argument may become optional."""
    subject, _, names = released.removesuffix("]").partition(" requires [")
    now = (fact.removesuffix("]").partition(" requires [") for fact in facts)
    return any(
        what == subject and marker and set(needed.split()) < set(names.split())
        for what, marker, needed in now
    )


def test_nothing_that_was_released_is_removed_or_changed(project, agent, errata, tmp_path, monkeypatch):
    lay_out(project)
    write(project / ".errata/rules/todo.md", "---\nchecks: [{target: edit, forbid: TODO}]\n---\nNo TODO")
    git(project, "add", ".")
    git(project, "commit", "--quiet", "-m", "records")
    (project / ".errata/rules/todo.md").unlink()
    write(project / ".errata/rules/bad.md", "---\nstatus: unheard-of\n---\n")
    write(project / "CLAUDE.md", "- TODO: keep functions short\n")
    message = '{"role": "user", "content": "no, I told you to keep the candles in the cold room"}'
    write(
        project / "said.jsonl",
        f'{{"type": "user", "timestamp": "2026-01-01T10:00:00Z", "message": {message}}}\n',
    )
    monkeypatch.setenv("QDRANT_URL", str(tmp_path / "qdrant"))

    facts = {*command_facts(), *python_facts()}
    facts |= {fact for tool in agent.tools() for fact in schema_facts(f"tool {tool.name}", tool.input_schema)}
    for call in CALLS:
        monkeypatch.setenv("ERRATA_LIBRARY", "qdrant" * call.startswith("publish"))
        facts |= set(json_facts(f"json {call.split()[0]} ", errata(*call.split(), "--json").json))

    released = set(CONTRACT.read_text(encoding="utf-8").splitlines())
    assert [fact for fact in sorted(released - facts) if not asks_for_less(facts, fact)] == []
    if os.environ.get("ADD_TO_CONTRACT"):
        write(CONTRACT, "".join(f"{fact}\n" for fact in sorted(facts | released)))
    else:
        assert sorted(facts - released) == [], "To release these too, run this test with ADD_TO_CONTRACT=1."
