"""The verdict that a test runner, a linter or a build prints."""

import re
from typing import Literal, NamedTuple

Said = Literal["passed", "failed"]


class Summaries(NamedTuple):
    """The lines with which one kind of tool sums up its whole run."""

    failed: re.Pattern[str]
    passed: re.Pattern[str]


_SOME, _NONE = r"(?<![\w.:/-])[1-9]\d*", r"(?<![\w.:/-])0"

OF_TESTS = Summaries(
    re.compile(
        rf"""(?mx)
        {_SOME}\ (?:tests?\ )?(?:failed|failing|failures?)\b | ^\ *[1-9]\d*\ fail$
        | \b(?:passed|failures?|skipped|warnings?),\ [1-9]\d*\ errors?\b | {_SOME}\ errors?\ in\ [\d.]+s
        | ^\ *Errors\ +[1-9] | \b(?:[Ff]ailed|Failures|Errors):\ +[1-9]
        | ^\W{{0,8}}(?:FAIL|FAILED|FAILURES?)\b | ^[#ℹ]\ (?:fail|cancelled)\ [1-9] | ^[ \t]*not\ ok\b
        | \btest\ result:\ FAILED | \bTEST\ FAILED | \bSome\ tests\ failed | \bevaluation\ failed
        | \bno\ tests\ ran | !\ KeyboardInterrupt | \bthreshold\b.{{0,40}}\ not\ met
        """
    ),
    re.compile(
        rf"""(?mx)
        \b[1-9]\d*\ (?:tests?\ )?(?:passed|passing|pass)\b | {_NONE}\ (?:tests\ )?(?:failed|fail|failures)\b
        | ^OK\b(?:\ \(.*|,\ but\ .*)?$ | ^[#ℹ]\ fail\ 0 | \bfailed:\ 0\b | \bAll\ tests\ passed | ^Passed!
        | ^\[\ +PASSED\ +\] | \bTEST\ SUCCEEDED | ^DONE\ [1-9]\d*\ tests | \bcongratulations\ :\)
        """
    ),
)
OF_OTHER_TOOLS = Summaries(
    re.compile(
        rf"""(?mx)
        {_SOME}\ (?:errors?|issues?|offenses?)\b(?!\ \(\d+\ fixed,\ 0\ remaining)
        | \bwould\ be\ reformatted | \bCode\ style\ issues\ found | \.{{3}}Failed$ | \bFailed\ to\ compile
        """
    ),
    re.compile(
        rf"""(?mx)
        {_NONE}\ (?:errors|issues|problems)\b | \b[Nn]o\ (?:issues|errors|offenses|ESLint\ warnings)\b
        | \bAll\ checks\ passed | \ fixed,\ 0\ remaining | \bAll\ matched\ files\ use\ Prettier
        | \b\d+\ files?\ (?:already\ formatted|left\ unchanged) | \bbuilt\ in\ \d | \bCompiled\ successfully
        """
    ),
)
# They may have run tools of either kind.
OF_TASK_RUNNERS = Summaries(
    re.compile(
        r"""(?mx)
        \bBUILD\ FAIL | \bERROR\ +(?:task|run)\ failed | ^npm\ (?:ERR!|error) | \bELIFECYCLE\b
        | ^make\S*:\ \*\*\* | ^task:\ Failed | ^error:\ (?:Recipe|script)\b | ^error\ Command\ failed
        """
    ),
    re.compile(r"\bBUILD SUCCESS|\bSuccessfully ran target|\bTasks: +([1-9]\d*) successful, \1 total"),
)

# Tests that pass log such lines too.
_TROUBLE = re.compile(
    r"""(?mx)
    ^\W{0,8}ERROR\b | ^(?:error(?:\[\w+\])?|panic): | :\ error\b | ^Traceback\ \(most | \bcommand\ not\ found
    | ^[ \t]*(?i:exit[ _](?:code|status))[:= ]+[1-9]
    """
)
# The name of a test that passed may say anything: "retries after 3 failures".
_PASSED_TEST = re.compile(r"(?m)^[ \t]*(?:[✓✔√]|ok \d+ |--- PASS).*")
# A line about one package. It is enough at the end of the output, where a failure would be named.
_PART_PASSED = re.compile(r"(?m)^(?:\[\S+\] )?(?:ok\s+\S+\s+(?:\d|\(cached)|PASS$)|\btest result: ok\b")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MOST_OUTPUT = 30_000


def plain(output: str) -> str:
    """Its end, without colours."""
    return _COLOUR.sub("", output[-_MOST_OUTPUT:]).replace("\r\n", "\n")


def verdict(text: str, kinds: list[Summaries], *, has_its_end: bool, is_followed: bool) -> Said | None:
    """`is_followed` says that another command may have printed after the one in question."""
    unnamed = _PASSED_TEST.sub("", text)
    if any(kind.failed.search(unnamed) for kind in kinds):
        return "failed"
    passing = [kind.passed for kind in kinds]
    if has_its_end and OF_TESTS in kinds:
        passing.append(_PART_PASSED)
    end = max((found.end() for pattern in passing for found in pattern.finditer(text)), default=0)
    if end and is_followed:
        return "passed"
    if _TROUBLE.search(text, end):
        return "failed"
    return "passed" if end else None
