"""The verdict that a test runner, a linter or a build prints."""

import re
from typing import Literal, NamedTuple

Said = Literal["passed", "failed"]


class Summaries(NamedTuple):
    """The lines with which one kind of tool sums up its whole run."""

    failed: re.Pattern[str]
    passed: re.Pattern[str]
    passed_so_far: re.Pattern[str] | None = None
    """Enough only where the output has its end, at which a failure would be named."""


_SOME, _NONE = r"(?<![\w.:/-])[1-9]\d*", r"(?<![\w.:/-])0"

OF_TESTS = Summaries(
    re.compile(
        rf"""(?mx)
        {_SOME}\ (?:tests?\ )?(?:failed|failing|failures?)\b | ^\ *[1-9]\d*\ fail$
        | \b(?:passed|failures?|skipped|warnings?),\ [1-9]\d*\ errors?\b | {_SOME}\ errors?\ in\ [\d.]+s
        | ^\ *Errors\ +[1-9] | \b(?:[Ff]ailed|Failures|Errors):\ +[1-9]
        | ^\W{{0,8}}(?:FAIL|FAILED|FAILURES?)\b | ^[#ℹ]\ (?:fail|cancelled)\ [1-9] | ^[ \t]*not\ ok\b
        | \btest\ result:\ FAILED | \bTEST\ FAILED | \bSome\ tests\ failed | \bevaluation\ failed
        | ^\(fail\) | \bno\ tests\ ran | !\ KeyboardInterrupt | \bthreshold\b.{{0,40}}\ not\ met
        """
    ),
    re.compile(
        rf"""(?mx)
        \b[1-9]\d*\ (?:tests?\ )?(?:passed|passing|pass)\b | {_NONE}\ (?:tests\ )?(?:failed|fail|failures)\b
        | ^OK\b(?:\ \(.*|,\ but\ .*)?$ | ^[#ℹ]\ fail\ 0 | \bfailed:\ 0\b | \bAll\ tests\ passed | ^Passed!
        | ^\[\ +PASSED\ +\] | \bTEST\ SUCCEEDED | ^DONE\ [1-9]\d*\ tests | \bcongratulations\ :\)
        """
    ),
    re.compile(r"(?m)^(?:\[\S+\] )?(?:ok\s+\S+\s+(?:\d|\(cached)|PASS$)|\btest result: ok\b"),
)
OF_OTHER_TOOLS = Summaries(
    re.compile(
        rf"""(?mx)
        {_SOME}\ (?:errors?|issues?|offenses?)\b(?!\ \(\d+\ fixed,\ 0\ remaining)
        | \bwould\ be\ reformatted | \bCode\ style\ issues\ found | \.{{3}}Failed$ | \bFailed\ to\ compile
        | \bSome\ \w+\ were\ emitted
        """
    ),
    re.compile(
        rf"""(?mx)
        {_NONE}\ (?:errors|issues|problems)\b | \b[Nn]o\ (?:issues|errors|offenses|ESLint\ warnings)\b
        | \bAll\ checks\ passed | \ fixed,\ 0\ remaining | \bAll\ matched\ files\ use\ Prettier
        | \b\d+\ files?\ (?:already\ formatted|left\ unchanged) | \bbuilt\ in\ \d | \bCompiled\ successfully
        """
    ),
    re.compile(
        r"""(?mx)
        ^Checked\ [1-9]\d*\ files?\ in\ \d | \bBuild\ success\ in\ \d
        | ^\ +Finished\ .*\ target\(s\)\ in\ .*$(?!\s+(?:Running|Doc-tests))
        """
    ),
)
# They may have run tools of either kind.
OF_TASK_RUNNERS = Summaries(
    re.compile(
        r"""(?mx)
        \bBUILD\ FAIL | \bERROR\ +(?:task|run)\ failed | ^npm\ (?:ERR!|error) | \bELIFECYCLE\b | \bERR_PNPM_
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
# These print nothing when all is well.
_QUIET = re.compile(
    r"""(?x) (?<![\w@/.-])
    (?: (?:vue-)?tsc | tsgo | eslint | stylelint | flake8 | shellcheck | actionlint | staticcheck
      | golangci-lint\ run | go\ (?:vet|build) | cargo\ fmt ) (?!\S)
    """
)
# A package manager says what a script stands for, and the client where the shell is.
_BANNER = re.compile(r"[>$] |npm (?:notice|warn)\b|Shell cwd was reset")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MOST_OUTPUT = 30_000


def uncoloured(output: str) -> str:
    """Its end, without colours."""
    return _COLOUR.sub("", output[-_MOST_OUTPUT:]).replace("\r\n", "\n")


def verdict(text: str, kinds: list[Summaries], *, has_its_end: bool, is_followed: bool) -> Said | None:
    """`is_followed` says that another command may have printed after the one in question."""
    unnamed = _PASSED_TEST.sub("", text)
    if any(kind.failed.search(unnamed) for kind in kinds):
        return "failed"
    passing = [kind.passed for kind in kinds]
    if has_its_end:
        passing += (kind.passed_so_far for kind in kinds if kind.passed_so_far)
    end = max((found.end() for pattern in passing for found in pattern.finditer(text)), default=0)
    if end and is_followed:
        return "passed"
    if _TROUBLE.search(text, end):
        return "failed"
    return "passed" if end else None


def is_clean_silence(text: str, command: str) -> bool:
    """Whether a tool that speaks only of faults has said nothing. It may be named by a banner."""
    lines = [line for line in text.split("\n") if line.strip()]
    return all(map(_BANNER.match, lines)) and bool(_QUIET.match(command) or any(map(_QUIET.search, lines)))
