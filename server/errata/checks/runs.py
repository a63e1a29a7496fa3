"""Whether a command that a check requires has really succeeded."""

import re

from errata.checks.action import Ending, Invocation, Result
from errata.shell import status

_DOES_NO_WORK = (
    *("--version", "--help", "--dry-run", "--collect-only", "--co", "--fixtures", "--list", "-list"),
    *("--listTests", "--list-tests", "--showConfig", "--no-run"),
)
_MOST_OUTPUT = 30_000
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SAYS_FAILED = re.compile(
    r"""(?mx)
    (?<![\w.:/-])[1-9]\d*\ (?:failed|failing|failures?|errors?|issues?)\b
    | ^\W{0,8}(?:FAIL|FAILED|FAILURES?|ERROR)\b | ^(?:\#\ |ℹ\ )fail\ [1-9] | ^[ \t]*not\ ok\b
    | ^(?:error(?:\[\w+\])?|panic): | :\ error\b | ^Traceback\ \(most
    | \b(?:Failed|Failures|Errors):\ +[1-9] | \bBUILD\ FAIL | \btest\ result:\ FAILED | \bERROR\ task\ failed
    | ^npm\ (?:ERR!|error) | \bELIFECYCLE\b | ^make\S*:\ \*\*\* | \bcommand\ not\ found | \bno\ tests\ ran
    | ^[ \t]*(?i:exit(?:[ _](?:code|status))?|rc|status)[:= ]+[1-9]\d*[ \t]*$
    """
)
# A line that sums up the whole run.
_SAYS_PASSED = re.compile(
    r"""(?mx)
    \b[1-9]\d*\ (?:passed|passing|pass)\b | (?<![\w.:/-])0\ (?:failed|fail|failures|errors|issues|problems)\b
    | ^OK\b(?:\ \(.*)?$ | ^(?:\#\ |ℹ\ )fail\ 0 | \bAll\ (?:checks|tests)\ passed | ^Success:\ no\ issues
    | \bno\ offenses\ detected | \bBUILD\ SUCCESS | ^Passed! | \bAll\ matched\ files\ use\ Prettier
    | \b\d+\ files?\ (?:already\ formatted|left\ unchanged) | \bbuilt\ in\ \d | \bCompiled\ successfully
    | ^[ \t]*(?i:exit(?:[ _](?:code|status))?|rc|status)[:= ]+0[ \t]*$
    """
)
# A line about one package. It is enough at the end of the output, where a failure would be named.
_SAYS_PART_PASSED = re.compile(r"(?m)^(?:\[\S+\] )?(?:ok\s+\S+\s+(?:\d|\(cached)|PASS$)|\btest result: ok\b")
_FILTER = re.compile(r"\|&?\s*(?:grep|rg|sed|awk)\b")
_HEAD = re.compile(r"\|&?\s*head\b(?: +-(?:n *)?(\d{1,9}))?")


def does_no_work(invocation: Invocation, pattern: str) -> bool:
    """It only prints its version, its help or its plan, and the check's pattern does not ask for that."""
    words = invocation.command.words
    flags = [word for word in words if word in _DOES_NO_WORK]
    if words[-1] in ("-h", "-V") or words[1:] in (("help",), ("version",)):
        flags.append(words[-1])
    return any(flag not in pattern.replace("\\-", "-") for flag in flags)


def result_of(invocation: Invocation, script: str, ending: Ending, *, is_last: bool) -> Result:
    command = invocation.command
    if ending.is_background or status.is_backgrounded(command):
        return "background"
    if status.fails_the_call(command):
        if ending.succeeded:
            return "passed"
        if ending.succeeded is False and is_last:
            return "failed"
        if ending.succeeded is None:
            return _read(ending.output, script) or "passed"
    return _read(ending.output, script) or ("failed" if ending.succeeded is False else "hidden")


def _read(output: str, script: str) -> Result | None:
    """The verdict that a test runner, a linter or a build prints."""
    text = _COLOUR.sub("", output[-_MOST_OUTPUT:]).replace("\r\n", "\n")
    if _SAYS_FAILED.search(text):
        return "failed"
    if _SAYS_PASSED.search(text):
        return "passed"
    if _SAYS_PART_PASSED.search(text) and _has_its_end(text, script):
        return "passed"
    return None


def _has_its_end(output: str, script: str) -> bool:
    if _FILTER.search(script):
        return False
    # The client may have dropped a blank line or two.
    lines = output.count("\n") + 3
    return all(lines < int(most or 10) for most in _HEAD.findall(script))
