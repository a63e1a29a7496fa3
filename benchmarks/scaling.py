"""Below the limits, ten times the input should cost about ten times as much."""

import os
import time
import timeit
from collections.abc import Callable, Mapping
from functools import partial

from benchmarks.harness import ERRATA, Options, print_table, sandbox
from errata.checks import calls
from errata.checks.changes import Change
from errata.checks.prose import prose
from errata.learning.detector import is_feedback
from errata.records import reading, writing
from errata.records.display import harmless
from errata.records.links import links_in
from errata.records.masking import mask
from errata.records.record import Record


def _read(text: str) -> object:
    # Unlike `read`, this raises on an input past a limit, whose refusal would look quick.
    return reading.parse(text.encode(), "rule", "a.md")


def _read_header(text: str) -> object:
    return _read(f"---\n{text}\n---\n# One\n")


def _save(text: str) -> object:
    return writing.render(Record("rule", "One", id="a", why=mask(text)))


def _shell(text: str) -> object:
    return calls.understand("Bash", {"command": text}, ".", 600)


def _repeated(unit: str, start: str = "", end: str = "") -> Callable[[int], str]:
    return lambda size: start + unit * (size // len(unit)) + end


# The work, its input at a given size, and the larger size in characters.
CASES: Mapping[str, tuple[Callable[[str], object], Callable[[int], str], int]] = {
    "Read prose": (_read, _repeated("Some words.\n\n"), 60_000),
    "Read headings": (_read, _repeated("## Note\ntext\n", "# One\n"), 60_000),
    "Read comments": (_read, _repeated("<!-- a -->\n", end="# One\n"), 100_000),
    "Read open comments": (_read, _repeated("<!-- %% ` ", "# One\n"), 500_000),
    "Read a wrapped title": (_read, _repeated("and so on,\n"), 100_000),
    "Find links": (links_in, _repeated("[[a [b](c "), 500_000),
    "Read a header's anchors": (_read_header, _repeated("a: &a\n- b\n"), 40_000),
    "Read a header's keys": (_read_header, _repeated("tags: a\n"), 60_000),
    "Read a header's list": (_read_header, _repeated("'a', ", "tags: [", "]"), 60_000),
    "Read a header's brackets": (_read_header, _repeated("[", "checks: "), 60_000),
    "Read a header's spaces": (_read_header, _repeated(" ", "id: a", "b"), 60_000),
    "Read a header's quotes": (_read_header, _repeated('" #', 'title: "', "a"), 60_000),
    "Read a header's backslashes": (_read_header, _repeated("\\", 'title: "', '"'), 60_000),
    "Read a header's checks": (
        _read_header,
        _repeated("  - target: edit\n    forbid: a\n", "checks:\n"),
        60_000,
    ),
    "Mask and save prose": (_save, _repeated("Some words. "), 500_000),
    "Save markup": (_save, _repeated("**a [b `c $ "), 500_000),
    "Mask and save near-secrets": (_save, _repeated("token: sk-a ://a: eyJ 4111 "), 500_000),
    "Mask key openings": (mask, _repeated("-----BEGIN PRIVATE KEY----- "), 500_000),
    "Disarm framing": (harmless, _repeated(" ", "<"), 500_000),
    "Unwrap a chain": (_shell, _repeated("git add a && ", end="ls"), 50_000),
    "Unwrap a heredoc": (_shell, _repeated("some $text\n", "cat > a <<EOF\n", "EOF"), 500_000),
    "Unwrap many words": (_shell, _repeated("word ", "ls "), 50_000),
    "Find added lines": (lambda text: Change("a", text[::2], text).added, _repeated("a line\n"), 500_000),
    "Find a reply's prose": (prose.__wrapped__, _repeated("Run `a` then ``b. "), 150_000),
    "Notice feedback": (is_feedback, _repeated("No, do not do that. "), 500_000),
}


def _seconds(work: Callable[[str], object], text: str) -> float:
    return min(timeit.repeat(partial(work, text), timer=time.process_time, number=1, repeat=3))


def _doctor_seconds(rules: int) -> float:
    """Each rule has paths of its own, half of which match no file, and a link."""
    with sandbox("none") as box:
        folder = box.project / ".errata/rules"
        folder.mkdir(parents=True)
        for number in range(rules):
            header = f'paths: src/part{2 * number}/**/*.ts\nrelated: "[[rule{number // 2}]]"'
            (folder / f"rule{number}.md").write_text(f"---\n{header}\n---\n# Rule {number}\n")
            (source := box.project / f"src/part{number}").mkdir(parents=True)
            for name in "abcde":
                (source / f"{name}.ts").touch()
        box.run(*ERRATA, "index")
        before = os.times().children_user
        box.run(*ERRATA, "doctor")
        return os.times().children_user - before


def run(options: Options) -> None:
    table = []
    for name, (work, text, size) in CASES.items():
        small, large = _seconds(work, text(size // 10)), _seconds(work, text(size))
        table.append((name, f"{size:,}", 1000 * large, large / max(small, 1e-6)))
    print_table("Ten times the input", ("Work", "Characters", "CPU ms", "Times the cost of a tenth"), table)
    small, large = _doctor_seconds(300), _doctor_seconds(3000)
    columns = ("Rules", "Files", "CPU ms", "Times the cost of a tenth")
    print_table("errata doctor", columns, [("3,000", "15,000", 1000 * large, large / max(small, 1e-6))])
