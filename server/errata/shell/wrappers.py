"""Programs that only run another program (`sudo`, `env`, `sh -c`, `find -exec`), and git's own options."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

# Each with the options that take a value.
_WRAPPERS: Mapping[str, str] = {
    "sudo": "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "xargs": "-I -J -n -P -d -L -s -E -a --max-args --max-procs --delimiter --arg-file",
    "nice": "-n --adjustment",
    "stdbuf": "-i -o -e",
    "exec": "-a",
    "watch": "-n --interval",
    "caffeinate": "-t -w",
    "flock": "-w -E --timeout",
    "nohup": "",
    "command": "",
    "builtin": "",
    "setsid": "",
    "!": "",
}
# A duration or a lock file stands between these and their command.
_WITH_OPERAND = ("timeout", "gtimeout", "flock")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_GIT_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=(?!=)")
_BUNDLE = re.compile(r"-[A-Za-z0]{2,}")
_LOOKS_UP = re.compile(r"-p?[vV]p?")
_SHORT_FLAGS = re.compile(r"-[a-z]+")
_NAMES_A_SETTING = re.compile(r"[-+][a-z]*[oO]")
_WINDOWS_ENDING = re.compile(r"\.(?:exe|cmd|bat)$", re.IGNORECASE)


def program(word: str) -> str:
    """Without its folder, and without the ending that Windows gives it."""
    return _WINDOWS_ENDING.sub("", word.replace("\\", "/").rpartition("/")[2])


def unwrapped(words: Sequence[str]) -> list[str]:
    """The command that runs in the end; nothing for `command -v X`, which only looks X up."""
    if not words:
        return []
    name, *arguments = words
    while program(name) in _WRAPPERS:
        wrapper = program(name)
        if wrapper == "command" and arguments and _LOOKS_UP.fullmatch(arguments[0]):
            return []
        inner = _wrapped_by(wrapper, arguments)
        # With nothing to run, as in a bare `env`, the wrapper is the command.
        if not inner:
            break
        name, *arguments = inner
    return [program(name), *arguments]


def _wrapped_by(wrapper: str, arguments: Sequence[str]) -> list[str]:
    options, splits = _WRAPPERS[wrapper].split(), ("-S", "--split-string")
    rest = after_options(arguments, options, until=splits if wrapper == "env" else ())
    if rest[1:] and rest[0] in splits:
        rest = after_options([*rest[1].split(), *rest[2:]], options)
    return rest[1:] if wrapper in _WITH_OPERAND else rest


def after_options(
    words: Sequence[str], take_value: Collection[str], until: Collection[str] = ()
) -> list[str]:
    """The words from the first that is no option, option's value or assignment, or that is among `until`."""
    start = 0
    while start < len(words) and words[start] not in until:
        word = words[start]
        if not (word.startswith("-") or _ASSIGNMENT.match(word)):
            break
        start += 2 if _value_follows(word, take_value) else 1
    return list(words[start:])


def _value_follows(option: str, take_value: Collection[str]) -> bool:
    """In `-Eu root` it does; in `-uroot` it is part of the word."""
    if not _BUNDLE.fullmatch(option):
        return option in take_value
    *others, last = (f"-{letter}" for letter in option[1:])
    return last in take_value and not any(other in take_value for other in others)


def script_of(words: Sequence[str]) -> str | None:
    """The script that `sh -c`, `eval` or `trap` is given."""
    match words:
        case ["trap", script, _, *_] if not script.startswith("-"):
            return script
        case ["eval", *parts]:
            return " ".join(parts)
        case [name, *arguments] if name in _SHELLS:
            flags, operand = _shell_arguments(arguments)
            if operand and "c" in flags and "n" not in flags:
                return _settings(flags, arguments) + operand
    return None


def _settings(flags: str, arguments: Sequence[str]) -> str:
    """The options of a shell that decide what a failure stops, as the first lines of its script."""
    errexit = "set -e\n" if "e" in flags else ""
    pipefail = "set -o pipefail\n" if "pipefail" in arguments else ""
    return errexit + pipefail


def script_file(words: Sequence[str]) -> Sequence[str]:
    """The file that a shell is given to run, and its arguments."""
    if words[0] not in _SHELLS or runs_its_input(words):
        return ()
    flags, operand = _shell_arguments(words[1:])
    if operand is None or "c" in flags or "n" in flags:
        return ()
    return words[words.index(operand, 1) :]


def runs_its_input(words: Sequence[str]) -> bool:
    if not words or words[0] not in _SHELLS:
        return False
    flags, operand = _shell_arguments(words[1:])
    # With -n, a shell only parses.
    return "n" not in flags and ("s" in flags or operand in (None, "-", "/dev/stdin"))


def _shell_arguments(arguments: Sequence[str]) -> tuple[str, str | None]:
    """The letters of a shell's flags, and its first operand."""
    flags = ""
    for before, word in pairwise(["", *arguments]):
        if _SHORT_FLAGS.fullmatch(word):
            flags += word[1:]
        elif word == "-" or not (word.startswith(("-", "+")) or _NAMES_A_SETTING.fullmatch(before)):
            return flags, word
    return flags, None


def run_by_find(words: Sequence[str]) -> list[list[str]]:
    if not words or words[0] != "find":
        return []
    commands: list[list[str]] = []
    is_inside = False
    for word in words[1:]:
        if is_inside and word in (";", "+"):
            is_inside = False
        elif is_inside:
            commands[-1].append(word)
        elif word in FIND_RUNS:
            is_inside = True
            commands.append([])
    return commands


def git_options(words: Sequence[str]) -> Sequence[str]:
    """The words between `git` and its subcommand."""
    if not words or words[0] != "git":
        return ()
    end = 1
    while end < len(words) and words[end].startswith("-"):
        end += 2 if words[end] in _GIT_OPTIONS else 1
    return words[1:end] if end < len(words) else ()


def without_git_options(words: Sequence[str]) -> tuple[str, ...]:
    return (*words[:1], *words[len(git_options(words)) + 1 :])


def git_folder(words: Sequence[str]) -> str:
    for flag, word in pairwise(git_options(words)):
        if flag == "-C":
            return word
    return "."
