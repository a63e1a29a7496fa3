"""Which commands only look at things."""

import re

from errata.shell import wrappers, writers
from errata.shell.parser import Command
from errata.shell.runners import innermost, may_run_a_task

_PROGRAMS = frozenset(
    """
    : [ [[ ag awk basename bat cat cd cmp column comm cut date df diff dirname du echo egrep env exit export
    false fd fgrep file find grep head hexdump id jq less local ls lsof man md5sum more nl od pgrep popd
    printenv printf ps pushd pwd read readlink realpath rg sed seq set sha256sum shasum sleep sort stat
    strings tail tee test tr tree true type uname uniq unset wait wc whereis which whoami xxd yq
    """.split()  # noqa: SIM905
)
# With such an argument, one of them writes files or runs something.
_ACTS_WITH = {
    "awk": re.compile(r"""^inplace$|\bsystem *\(|\bprintf?\b[^;{}]*[>|]"""),
    "fd": re.compile(r"^(?:-[xX]|--exec|--exec-batch)$"),
    "find": re.compile(r"^-(?:delete|fprint[0f]?)$"),
    "sort": re.compile(r"^(?:-[a-zA-Z]*o|--output)"),
    "yq": re.compile(r"^(?:-[a-zA-Z]?i[a-zA-Z]?|--in-?place)$"),
}
_WITH_VERBS = frozenset(("docker", "gh", "git", "glab", "helm", "hg", "jj", "kubectl", "npm", "pip", "pnpm"))
_VERBS = frozenset(
    """
    blame cat-file check-ignore checks describe diff diff-tree for-each-ref get grep help info inspect list
    log logs ls ls-files ls-remote ls-tree merge-base ps reflog rev-list rev-parse search shortlog show
    show-ref status version view
    """.split()  # noqa: SIM905
)
# With only such flags, `git branch` and its like list what there is.
_LISTING = frozenset(("-a", "-l", "-r", "-v", "-vv", "--all", "--list", "--show-current"))


def only_looks(command: Command) -> bool:
    """The files that it writes, by a redirect or `tee`, are for `writers` to say."""
    # `pnpm sort` is the project's own task.
    running = command if may_run_a_task(command) else innermost(command)
    program, *arguments = wrappers.without_git_options(running.words) or (":",)
    if program in _PROGRAMS:
        acts = _ACTS_WITH.get(program)
        return not (
            writers.edits_in_place([program, *arguments]) or (acts and any(map(acts.search, arguments)))
        )
    if asks_for_help(running):
        return True
    if program not in _WITH_VERBS or not arguments:
        return False
    verb, *rest = arguments
    if verb in ("branch", "tag", "remote"):
        return _LISTING.issuperset(rest)
    has_second_verb = program in ("docker", "gh", "glab") or verb in ("stash", "submodule", "worktree")
    return verb in _VERBS or (has_second_verb and not _VERBS.isdisjoint(rest[:1]))


def asks_for_help(command: Command) -> bool:
    return command.words[-1:] in (("--help",), ("--version",))
