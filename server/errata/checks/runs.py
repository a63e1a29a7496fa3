"""Whether a command that a check requires has really succeeded."""

import re
from collections.abc import Sequence

from errata.checks import summaries
from errata.checks.action import Action, Ending, Invocation, Result
from errata.shell import status, wrappers
from errata.shell.command import Command
from errata.shell.looking import only_looks

_DOES_NO_WORK = (
    *("--version", "--help", "--dry-run", "--collect-only", "--co", "--fixtures", "--list", "-list"),
    *("--listTests", "--list-tests", "--showConfig", "--no-run", "--setup-plan", "--markers", "--clearCache"),
    *("-help", "-DskipTests"),
)
# The same, for words that mean something else to other programs.
_DOES_NO_WORK_IN = {
    ("git", "push"): ("-n", "--delete", "-d"),
    ("go", "test"): ("-c",),
    ("make",): ("-n", "--just-print"),
    ("nox",): ("-l",),
    ("tox",): ("-l", "list"),
    ("vitest", "list"): ("list",),
}
_RUNS_TESTS = re.compile(r"test|\b(?:r?spec|jest|mocha|phpunit|pest|[nt]ox)\b", re.IGNORECASE)
_FILTER = re.compile(r"\|&?\s*(?:grep|rg|sed|awk)\b")
# With one of these, a tool may have spoken unheard: a redirect, a substitution, a filter or a time limit.
_MUFFLES = re.compile(r">(?!&)|\$\(|`|(?<!\|)\|(?!\|)(?!&?\s*(?:head|tail|tee|cat)\b)|\bg?timeout ")
_HEAD = re.compile(r"\|&?\s*head\b(?: +-(?:n *)?(\d{1,9}))?")
_STATUS = re.compile(r"\$\?|\$\{PIPESTATUS\[0\]\}|\$\{?pipestatus\[1\]\}?")
_NAMED_STATUS = re.compile(r"(?im)^[ \t]*(?:exit(?:[ _](?:code|status))?|rc|status)[:= ]+(\d+)[ \t]*$")


def does_no_work(invocation: Invocation, pattern: str) -> bool:
    """It only prints its version, its help or its plan, and the check's pattern does not ask for that."""
    words = invocation.command.words
    flags = [word for word in words if word in _DOES_NO_WORK]
    if words[-1] in ("-h", "-V") or words[1:] in (("help",), ("version",)):
        flags.append(words[-1])
    running = wrappers.without_git_options(invocation.layers[-1].command.words)
    for opening, idle in _DOES_NO_WORK_IN.items():
        if running[: len(opening)] == opening:
            flags += (word for word in running if word in idle)
    return any(flag not in pattern.replace("\\-", "-") for flag in flags)


def result_of(invocation: Invocation, action: Action, ending: Ending) -> Result:
    command = invocation.command
    if ending.is_background or status.is_backgrounded(command):
        return "background"
    decides = status.fails_the_call(command)
    if decides and ending.succeeded:
        return "passed"
    if decides and ending.succeeded is False and invocation is action.commands[-1]:
        return "failed"
    if said := _read(invocation, action, ending):
        return said
    if ending.succeeded is False:
        return "failed"
    return "passed" if decides else "hidden"


def _read(invocation: Invocation, action: Action, ending: Ending) -> Result | None:
    """The output is that of the whole call."""
    output = summaries.uncoloured(ending.output)
    at = next(index for index, each in enumerate(action.commands) if each is invocation)
    later = action.commands[at + 1 :]
    echoes = [each.command for each in action.commands if each.command.words[0] in ("echo", "printf")]
    if said := _echoed(invocation.command, echoes, output):
        return said
    # `pytest | tail && echo OK` says OK whatever happens.
    own_lines = {line for echo in echoes for line in (echo.printed or "").splitlines()}
    output = "\n".join(line for line in output.split("\n") if line not in own_lines or not line)
    may_be_silent = ending.succeeded is not False and not _MUFFLES.search(action.script)
    if may_be_silent and summaries.is_clean_silence(output, invocation.layers[-1].subject.text):
        return "passed"
    return summaries.verdict(
        output,
        _kinds(invocation, action.commands),
        has_its_end=_has_its_end(output, action.script),
        is_followed=not all(only_looks(each.command) for each in later),
    )


def _echoed(command: Command, echoes: Sequence[Command], output: str) -> Result | None:
    """What the call itself prints about the command, as in `; echo $?` and `&& echo OK`."""
    # A divider such as `---` may come from anywhere.
    printed = {line for line in output.split("\n") if any(map(str.isalpha, line))}
    for echo in echoes:
        line = (echo.printed or "").strip()
        alike = [id(other) for other in echoes if other.words == echo.words]
        if asked := _STATUS.search(line):
            if not status.leaves_its_status(command, echo, through_pipes=asked[0] != "$?"):
                continue
            before, after = re.escape(line[: asked.start()]), re.escape(line[asked.end() :])
            codes = re.findall(rf"(?m)^{before}(\d+){after}$", output)
            if len(codes) == len(alike):
                return "passed" if codes[alike.index(id(echo))] == "0" else "failed"
        elif "$" in line:
            # It may have been kept in a variable.
            if codes := _NAMED_STATUS.findall(output):
                return "passed" if set(codes) == {"0"} else "failed"
        elif line in printed and len(alike) == 1 and status.guards(command, echo):
            return "passed"
    return None


def _kinds(invocation: Invocation, commands: Sequence[Invocation]) -> list[summaries.Summaries]:
    """In `ruff check; pytest | tail`, the linter's verdict says nothing about the tests."""
    working = {_runs_tests(each) for each in commands if not (only_looks(each.command) or each.git_verb)}
    if len(working) < 2:
        return [summaries.OF_TESTS, summaries.OF_OTHER_TOOLS, summaries.OF_TASK_RUNNERS]
    own = summaries.OF_TESTS if _runs_tests(invocation) else summaries.OF_OTHER_TOOLS
    return [own, summaries.OF_TASK_RUNNERS]


def _runs_tests(invocation: Invocation) -> bool:
    """By its first words: `ruff check src tests` does not."""
    words = invocation.layers[-1].command.words
    names = [word for word in words if not word.startswith("-") and "/" not in word]
    return any(_RUNS_TESTS.search(name) for name in names[:3] if name != "tests")


def _has_its_end(output: str, script: str) -> bool:
    if _FILTER.search(script):
        return False
    # The client may have dropped a blank line or two.
    lines = output.count("\n") + 3
    return all(lines < int(most or 10) for most in _HEAD.findall(script))
