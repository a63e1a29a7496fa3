"""Programs that only run another program."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

# Each with the options that take a value.
_WRAPPERS: Mapping[str, str] = {
    "sudo": "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "time": "-f -o --format --output",
    **dict.fromkeys(("timeout", "gtimeout"), "-s -k --signal --kill-after"),
    "xargs": "-I -J -n -P -d -L -s -E -a --max-args --max-procs --delimiter --arg-file",
    "nice": "-n --adjustment",
    "stdbuf": "-i -o -e",
    "exec": "-a",
    "watch": "-n --interval",
    "caffeinate": "-t -w",
    "flock": "-w -E --timeout",
    **dict.fromkeys(("nohup", "command", "builtin", "setsid", "!"), ""),
}
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_ONLY_PARSES = re.compile(r"-[a-z]*n[a-z]*")
_GIT_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")


def program(word: str) -> str:
    """Without its folder, and without the ending that Windows gives it."""
    return re.sub(r"(?i)\.(?:exe|cmd|bat)$", "", word.replace("\\", "/").rpartition("/")[2])


def unwrapped(words: Sequence[str]) -> list[str]:
    """The command that runs in the end; nothing for `command -v X`, which only looks X up."""
    start = last = 0
    while start < len(words) and (name := program(words[start])) in _WRAPPERS:
        last, start = start, start + 1
        takes_value = _WRAPPERS[name].split()
        while start < len(words) and (words[start].startswith("-") or _ASSIGNMENT.match(words[start])):
            option = words[start]
            if name == "command" and re.fullmatch(r"-p?[vV]p?", option):
                return []
            if name == "env" and option in ("-S", "--split-string") and start + 1 < len(words):
                words = [*words[: start + 1], *words[start + 1].split(), *words[start + 2 :]]
            bundled = re.fullmatch(r"-[A-Za-z0]{2,}", option) and not {f"-{c}" for c in option[1:-1]} & {
                *takes_value
            }
            start += 2 if (f"-{option[-1]}" if bundled else option) in takes_value else 1
        start += name in ("timeout", "gtimeout", "flock")
    # With nothing to run, as in a bare `env`, the wrapper is the command.
    rest = words[start:] or words[last:]
    return [program(rest[0]), *rest[1:]] if rest else []


def script_of(words: Sequence[str]) -> str | None:
    """The script that `sh -c`, `eval` or `trap` is given."""
    if words[0] == "trap" and words[2:] and not words[1].startswith("-"):
        return words[1]
    if words[0] == "eval":
        return " ".join(words[1:])
    given = False
    for before, word in zip(words, words[1:] if words[0] in _SHELLS else (), strict=False):
        if _ONLY_PARSES.fullmatch(word):
            return None
        if word.startswith(("-", "+")):
            given |= bool(re.fullmatch(r"-[a-z]*c[a-z]*", word))
        elif not re.fullmatch(r"[-+][a-z]*[oO]", before):
            return word if given else None
    return None


def runs_its_input(words: Sequence[str]) -> bool:
    if words[0] not in _SHELLS:
        return False
    for before, word in pairwise(words):
        if _ONLY_PARSES.fullmatch(word):
            return False
        if word in ("/dev/stdin", "-") or re.fullmatch(r"-[a-z]*s[a-z]*", word):
            return True
        if not (word.startswith(("-", "+")) or re.fullmatch(r"[-+][a-z]*[oO]", before)):
            return False
    return True


def git_options(words: Sequence[str]) -> Sequence[str]:
    """The words between `git` and its subcommand."""
    end = 1
    while words[0] == "git" and end < len(words) and words[end].startswith("-"):
        end += 2 if words[end] in _GIT_OPTIONS else 1
    return words[1:end] if end < len(words) else ()


def run_by_find(words: Sequence[str]) -> list[list[str]]:
    commands: list[list[str]] = []
    running = False
    for word in words[1:] if words[0] == "find" else ():
        if running := running and word not in (";", "+"):
            commands[-1].append(word)
        elif running := word in ("-exec", "-execdir", "-ok", "-okdir"):
            commands.append([])
    return commands


def without_git_options(words: Sequence[str]) -> tuple[str, ...]:
    return (words[0], *words[len(git_options(words)) + 1 :]) if words else ()


def git_folder(words: Sequence[str]) -> str:
    return next((word for flag, word in pairwise(git_options(words)) if flag == "-C"), ".")
