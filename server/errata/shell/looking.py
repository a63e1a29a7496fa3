"""Which commands only look at things."""

from errata.shell import wrappers
from errata.shell.parser import Command
from errata.shell.runners import behind_runners

_PROGRAMS = frozenset(
    """
    : [ [[ ag awk basename bat cat cd cmp column comm cut date df diff dirname du echo egrep env exit export
    false fd fgrep file find grep head hexdump id jq less local ls lsof man md5sum more nl od pgrep popd
    printenv printf ps pushd pwd read readlink realpath rg sed seq set sha256sum shasum sleep sort stat
    strings tail tee test tr tree true type uname uniq unset wait wc whereis which whoami xxd yq
    """.split()  # noqa: SIM905
)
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
    """The files that it writes, by a redirect, `tee` or `sed -i`, are for `writers` to say."""
    innermost = [command, *behind_runners(command)][-1]
    program, *arguments = wrappers.without_git_options(innermost.words) or (":",)
    if program in _PROGRAMS:
        return "-delete" not in arguments
    if asks_for_help(innermost):
        return True
    if program not in _WITH_VERBS or not arguments:
        return False
    verb, *rest = arguments
    if verb in ("branch", "tag", "remote"):
        return _LISTING.issuperset(rest)
    has_second_verb = program in ("docker", "gh", "glab") or verb in ("stash", "worktree")
    return verb in _VERBS or (has_second_verb and not _VERBS.isdisjoint(rest[:1]))


def asks_for_help(command: Command) -> bool:
    return command.words[-1:] in (("--help",), ("--version",))
