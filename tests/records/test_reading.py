import codecs
import datetime as dt

import pytest

from errata.records.reading import read
from errata.records.record import Record
from errata.records.writing import edit

FILE = "/shop/.errata/rules/pnpm.md"
CLEAN = """\
---
id: r-7k3m9q
date: 2026-12-25
status: open
tags: [tooling, 도구]
always: true
---
# Use pnpm

## Why
One lock file.
"""
RECORD = Record(
    "rule",
    "Use pnpm",
    id="r-7k3m9q",
    date=dt.date(2026, 12, 25),
    tags=("tooling", "도구"),
    always=True,
    why="One lock file.",
    file=FILE,
)
TAGS = "tags: [tooling, 도구]"

RETYPED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("true\n", "true\r\n"),
    "no final newline": CLEAN.rstrip(),
    "blank lines first": "\n \n" + CLEAN,
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "double spacing": CLEAN.replace("\n", "\n\n"),
    "pasted with an indent": "".join("  " + line for line in CLEAN.splitlines(keepends=True)),
    "closed by dots": CLEAN.replace("---\n#", "...\n#"),
    "long fences": CLEAN.replace("---", "-----"),
    "autocorrected fences": CLEAN.replace("---", "—"),
    "capital keys": CLEAN.replace("id:", "ID:").replace("tags:", "Tags:").replace("status", "Status"),
    "capital values": CLEAN.replace("true", "TRUE").replace("Why", "WHY"),
    "yes": CLEAN.replace("true", "Yes"),
    "no space after a colon": CLEAN.replace("id: ", "id:").replace("tags: ", "tags:"),
    "space before a colon": CLEAN.replace(": ", " : "),
    "full-width punctuation": CLEAN.replace("tags: ", "tags：").replace(", ", "，"),
    "stray space": CLEAN.replace("status", " status"),
    "tab before a key": CLEAN.replace("status", "\tstatus"),
    "indent after a list": CLEAN.replace("always", "  always"),
    "quotes": CLEAN.replace("r-7k3m9q", '"r-7k3m9q"').replace("2026-12-25", "'2026-12-25'"),
    "curly quotes": CLEAN.replace("r-7k3m9q", "“r-7k3m9q”"),
    "comments": CLEAN.replace("open", "open  # for now").replace(TAGS, f"# mine\n{TAGS} # two"),
    "a time": CLEAN.replace("2026-12-25", "2026-12-25T10:00"),
    "bullets": CLEAN.replace(TAGS, "tags:\n  - tooling\n  - 도구"),
    "bullets at the margin": CLEAN.replace(TAGS, "tags:\n- tooling\n- 도구"),
    "tabbed bullets": CLEAN.replace(TAGS, "tags:\n\t- tooling\n\t- 도구"),
    "hashtags": CLEAN.replace(TAGS, "tags: #tooling #도구"),
    "singular key": CLEAN.replace(TAGS, "tag: tooling, 도구"),
    "obsidian": CLEAN.replace(TAGS, f"aliases:\n  - x\ncssclasses: []\ndate created: 1\nrelated:\n{TAGS}"),
    "keys that python dislikes": CLEAN.replace(TAGS, f"content: a\nself: b\non: c\n2026: d\n{TAGS}"),
    "nested unknown key": CLEAN.replace(TAGS, f"meta:\n  id: other\n  tags: [x]\n{TAGS}"),
    "format 1": CLEAN.replace(TAGS, f"format: 1.0\n{TAGS}"),
    "title in the header": CLEAN.replace("---\n# Use pnpm", "title: Use pnpm\n---"),
    "title twice": CLEAN.replace(TAGS, f"title: Use pnpm\n{TAGS}"),
    "underlined headings": CLEAN.replace("# Use pnpm", "Use pnpm\n===").replace("## Why", "Why\n---"),
    "decorated section": CLEAN.replace("## Why", "### **Why:**"),
    "no-break space in the title": CLEAN.replace("Use pnpm", "Use\xa0pnpm"),
    "colour codes": CLEAN.replace("# Use pnpm", "\x1b[32m# Use pnpm\x1b[0m"),
    "no space after hashes": CLEAN.replace("# ", "#"),
    "no-break space after hashes": CLEAN.replace("# ", "#\xa0"),
}
ENCODINGS = [
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF8 * 2, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
]


def with_header(header, kind="rule"):
    return read(f"---\n{header}\n---\n# Use pnpm\n".encode(), kind, FILE)


@pytest.mark.parametrize("text", RETYPED.values(), ids=RETYPED)
def test_a_file_as_people_type_it_reads_like_a_clean_one(text):
    assert read(text.encode(), "rule", FILE) == (RECORD, ())


@pytest.mark.parametrize("text", RETYPED.values(), ids=RETYPED)
def test_a_file_as_people_type_it_is_changed_with_every_other_byte_kept(text):
    text = text.replace("open  \n", "open\n")
    changed = edit(text.encode(), RECORD, {"status": "archived"})
    assert changed.decode() == text.replace("open", "archived")


@pytest.mark.parametrize(("mark", "encoding"), ENCODINGS)
def test_a_marked_encoding_is_read_and_kept(mark, encoding):
    text = CLEAN.replace("\n", "\r\n")
    data = mark + text.encode(encoding)
    assert read(data, "rule", FILE) == (RECORD, ())
    wanted = text.replace("One lock file.", "하나\r\n둘")
    assert edit(data, RECORD, {"why": "하나\n둘"}) == mark + wanted.encode(encoding)


@pytest.mark.parametrize(
    ("data", "line", "remedy"),
    [
        (CLEAN.encode("cp949"), 5, "save the file as UTF-8"),
        ("# Title\nCafé\n".encode("cp1252"), 2, "save the file as UTF-8"),
        ("# Title\n".encode("utf-16-le"), 1, "save the file as UTF-8"),
        (b"---\n<<<<<<< HEAD\nid: a\n=======\nid: b\n>>>>>>> x\n---\n# T\n", 2, "finish the merge"),
        (b"# T\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", 3, "finish the merge"),
        (b"---\nstatus: archived\n# T\n", 1, "add a `---` line"),
        (b"---\nstatus: archived\n\n# T\nSome text.\n\n---\nMore.\n", 5, "add a `---` line"),
        (b"---\nid: a\n\n# T\n- a point\n\n---\nMore.\n", 5, "add a `---` line"),
        (b"# T\n---\nstatus: archived\n---\n", 3, "put it first"),
        (b"status: archived\n---\n# T\n", 1, "put it first"),
        (b"status: archived\n\n# T\n", 1, "between two `---` lines"),
        (b"+++\nstatus = 'archived'\n+++\n# T\n", 1, "TOML"),
        (b"---\nstatus: later\nformat: 2\n---\n# T\n", 3, "upgrade Errata"),
        (b"---\nid: a\nstatus: done\n---\n# T\n", 3, "write open, resolved or archived"),
        (b"---\nid: a\n---\n", 1, "add a `# heading`"),
    ],
)
def test_an_ambiguous_file_is_reported_with_its_line_and_remedy(data, line, remedy):
    record, (problem,) = read(data, "rule", FILE)
    assert (record, problem.file, problem.line) == (None, FILE, line)
    assert remedy in problem.message


@pytest.mark.parametrize(
    ("header", "line", "remedy"),
    [
        ("date: 03/04/2026", 2, "write 2026-03-04 or 2026-04-03"),
        ("date: 2026-02-30", 2, "YYYY-MM-DD"),
        ("always: sometimes", 2, "write true or false"),
        ("decision: maybe", 2, "write approve, edit or reject"),
        ("tags: a\nTags: b", 3, "keep one"),
        ("checks: no npm", 2, "- target"),
        ("checks: [{target: command}, npm]", 2, "- target"),
        ("checks:\n  - forbid: a\n    forbid: b", 2, "start each with `- `"),
    ],
)
def test_a_doubtful_value_is_reported_while_its_record_works(header, line, remedy):
    record, (problem,) = with_header(header)
    assert (record.title, problem.line) == ("Use pnpm", line)
    assert remedy in problem.message
    data = f"---\n{header}\n---\n# Use pnpm\n".encode()
    assert edit(data, record, {"status": "archived"}) == data.replace(b"---\n#", b"status: archived\n---\n#")


def test_the_last_of_two_keys_counts():
    assert with_header("status: open\nstatus: archived")[0].status == "archived"


def test_a_message_does_not_repeat_an_escape_from_the_file():
    _, (problem,) = with_header('status: "\\x1b[2J\\nx"')
    assert problem.message.isprintable()


@pytest.mark.parametrize("data", [b"", b" \n\n", codecs.BOM_UTF8])
def test_an_empty_file_is_skipped_in_silence(data):
    assert read(data, "rule", FILE) == (None, ())


@pytest.mark.parametrize(
    ("header", "field", "value"),
    [
        ("id: 007", "id", "007"),
        ("id: 12345e10", "id", "12345e10"),
        ("id: 2026-07-07-001", "id", "2026-07-07-001"),
        ("id:", "id", "pnpm"),
        ("status: Archived", "status", "archived"),
        ("status:\n  - archived", "status", "archived"),
        ("status: [resolved]", "status", "resolved"),
        ("decision: Approved", "decision", "approve"),
        ("always: off", "always", False),
        ("Tech Stack: C#, no, 3.10", "tech_stack", ("C#", "no", "3.10")),
        ("tags: [#a, #b]", "tags", ("a", "b")),
        ('tags:\n  - "#a"\n  - #b', "tags", ("a", "b")),
        ("related: [[note]]", "related", ("[[note]]",)),
        ("related: [[a]] [[b]]", "related", ("[[a]]", "[[b]]")),
        ("related: [[a]], [[b]]", "related", ("[[a]]", "[[b]]")),
        ("related: [[[a]], [[b]]]", "related", ("[[a]]", "[[b]]")),
        ('related:\n  - "[[rules/a.md#Why|this]]"', "related", ("[[rules/a.md#Why|this]]",)),
        ("paths: *.ts", "paths", ("*.ts",)),
        ("paths: *", "paths", ("*",)),
        ("paths: **/*.py, !vendor/**", "paths", ("**/*.py", "!vendor/**")),
        ("paths: [src/**/*.{ts,tsx}]", "paths", ("src/**/*.{ts,tsx}",)),
        ("paths: [lang]/[id]", "paths", ("[lang]/[id]",)),
        ('paths: ["src\\new\\temp"]', "paths", ("src\\new\\temp",)),
        ('globs: "*.ts,*.{js,jsx}"', "paths", ("*.ts", "*.{js,jsx}")),
    ],
)
def test_each_key_is_read_in_its_own_shape(header, field, value):
    record, problems = with_header(header)
    assert (getattr(record, field), problems) == (value, ())


def test_a_korean_category_is_read_as_ours():
    assert with_header("category: 도구 실패", "lesson")[0].category == "tool-failure"


@pytest.mark.parametrize(
    "checks",
    [
        "\n  - target: command\n    forbid: '^npm (i|add)\\b'\n    allows: [pnpm i, yarn]",
        "\n- target: command\n  forbid: ^npm (i|add)\\b\n  allows:\n  - pnpm i\n  - yarn",
        '\n  - Target: command  # Bash\n    FORBID: "^npm (i|add)\\b"\n    allows: ["pnpm i", yarn]',
        '\n  - target: command\n    forbid: "^npm (i|add)\\\\b"\n    unless:\n    allows: [pnpm i, yarn]',
        "\n\t- target: command\n\t\tforbid: ^npm (i|add)\\b\n\t\tallows: [pnpm i, yarn]",
        "\n  - target: command\n  forbid: ^npm (i|add)\\b\n  allows: [pnpm i, yarn]",
        "\n-\n  target: command\n  # why\n  forbid: |\n    ^npm (i|add)\\b\n  allows: [pnpm i, yarn]",
        "\n  target: command\n  forbid: ^npm (i|add)\\b\n  allows: [pnpm i, yarn]",
        "\n  - {target: command, forbid: '^npm (i|add)\\b', allows: [pnpm i, yarn]}",
        ' [{target: command, forbid: "^npm (i|add)\\b", allows: [pnpm i, yarn]}]',
        ' [{"target":"command","forbid":"^npm (i|add)\\\\b","allows":["pnpm i","yarn"]}]',
        " [\n  {target: command,  # Bash\n   forbid: '^npm (i|add)\\b',\n   allows: [pnpm i, yarn]},\n]",
    ],
)
def test_a_check_reads_the_same_in_every_style(checks):
    record, problems = with_header(f"checks:{checks}\nid: after")
    assert record.checks == (
        {"target": "command", "forbid": r"^npm (i|add)\b", "allows": ("pnpm i", "yarn")},
    )
    assert (record.id, problems) == ("after", ())


@pytest.mark.parametrize(
    ("typed", "check"),
    [
        ("catches: echo a, b; ls", {"catches": ("echo a, b; ls",)}),
        ("catches: -rf", {"catches": ("-rf",)}),
        ("catches: [ -f a ] && [ -f b ]", {"catches": ("[ -f a ] && [ -f b ]",)}),
        ("catches: |\n      a\n      - b", {"catches": ("a\n- b",)}),
        ("forbid: [Tt]odo: later", {"forbid": "[Tt]odo: later"}),
        ("forbid:\n      - a\n      - b", {"forbid": ("a", "b")}),
        ("unless: ' -g'", {"unless": " -g"}),
        ("paths: *.ts, *.{js,jsx}", {"paths": ("*.ts", "*.{js,jsx}")}),
        ("{forbid: 'a, b} # c', typo: x}", {"forbid": "a, b} # c", "typo": "x"}),
    ],
)
def test_a_check_keeps_its_patterns_and_examples_whole(typed, check):
    assert with_header(f"checks:\n  - {typed}\n  - target: path")[0].checks == (check, {"target": "path"})


@pytest.mark.parametrize("empty", ["", " []", " null", " # none yet"])
def test_empty_checks_are_no_checks(empty):
    record, problems = with_header(f"checks:{empty}")
    assert (record.checks, problems) == ((), ())
