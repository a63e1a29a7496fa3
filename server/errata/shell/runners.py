"""Programs that run another one in a project's environment, such as `uv run` and `npx`.

Unlike a wrapper (`sudo`, `env`), a runner stays part of the command, since "use `uv run pytest`, not
`pytest`" is a common rule. Whoever wants to look behind it asks here.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from errata.shell import wrappers
from errata.shell.command import Command
from errata.shell.state import entered

_MOST_LAYERS = 6
_VERSION = re.compile(r"(?<=\w)(?:@|==)[\w.^~*-]+$")


@dataclass(frozen=True)
class _Runner:
    verbs: str
    """The subcommands that run something. Empty if the program does so by itself."""
    options: str = ""
    """Those that take a value."""
    operands: int = 0
    """How many words stand before the command, as the folder does in `direnv exec . pytest`."""
    verb_is_optional: bool = False
    own_verbs: str = ""
    """Given for a package manager, which takes any other word for a task of the project, or a program."""
    folder: str = ""
    """The options that name the folder in which the command runs."""
    package: str = ""
    """Those that pick packages of a workspace, in whose folders it runs."""


_UV = (
    "-w --with --with-editable --with-requirements -p --python --project --directory --package --extra "
    "--group --only-group --no-group --env-file --from --index --index-url --config-file --cache-dir"
)
_NPM = "-p --package --prefix -w --workspace --registry"
_PACKAGE_VERBS = (
    "add audit bin build cache config create dedupe deploy env fetch help i import info init install link "
    "list ln ls node npm outdated pack patch plugin pm prune publish rebuild remove rm root set setup start "
    "store t test un uninstall unlink up update upgrade version view why workspaces"
)
# After one of these, node and php run no file as a program.
_NO_SCRIPT = ("-", "-c", "-e", "-l", "-p", "-r", "--check", "--eval", "--print", "--test")
# Only the package manager could tell where that is.
_SOME_PACKAGE = "$PACKAGE"
_RUNNERS = {
    "uv": _Runner("run", _UV, folder="--directory"),
    "uvx": _Runner("", _UV, folder="--directory"),
    "poetry": _Runner("run", "-C --directory -P --project", folder="-C --directory"),
    "pdm": _Runner("run", "-p --project --venv"),
    "hatch": _Runner("run", "-e --env"),
    "pipenv": _Runner("run"),
    "rye": _Runner("run"),
    "pipx": _Runner("run", "--spec --python"),
    "pixi": _Runner("run exec", "-e --environment --manifest-path -s --spec"),
    "conda": _Runner("run", "-n --name -p --prefix --cwd"),
    "mamba": _Runner("run", "-n --name -p --prefix --cwd"),
    "micromamba": _Runner("run", "-n --name -p --prefix --cwd"),
    "npx": _Runner("", _NPM, package="-w --workspace --workspaces"),
    "pnpx": _Runner("", _NPM),
    "bunx": _Runner("", _NPM),
    "npm": _Runner("exec x", _NPM, package="-w --workspace --workspaces"),
    "pnpm": _Runner(
        "exec dlx run",
        "-C --dir -F --filter --package",
        own_verbs=_PACKAGE_VERBS,
        folder="-C --dir",
        package="-F --filter -r --recursive",
    ),
    "yarn": _Runner(
        "exec dlx run", "--cwd -p --package", own_verbs=_PACKAGE_VERBS, folder="--cwd", package="workspace"
    ),
    "bun": _Runner(
        "x run",
        "--cwd -p --package -F --filter",
        own_verbs=_PACKAGE_VERBS,
        folder="--cwd",
        package="-F --filter",
    ),
    "corepack": _Runner(""),
    "bundle": _Runner("exec", "--gemfile"),
    "composer": _Runner("exec", "-d --working-dir"),
    "mise": _Runner("exec x", "-C --cd -E --env -j --jobs", folder="-C --cd"),
    "asdf": _Runner("exec"),
    "pyenv": _Runner("exec"),
    "rbenv": _Runner("exec"),
    "fnm": _Runner("exec", "--using"),
    "volta": _Runner("run", "--node --npm --pnpm --yarn --env"),
    "rustup": _Runner("run", operands=1),
    "direnv": _Runner("exec", operands=1),
    "devbox": _Runner("run", "-c --config -e --env"),
    "dotenv": _Runner("run", "-e -f --file -v", verb_is_optional=True),
    "dotenvx": _Runner("run", "-e --env -f --env-file"),
    "doppler": _Runner("run", "-p --project -c --config"),
    "op": _Runner("run", "--env-file"),
    "cross-env": _Runner(""),
    "xvfb-run": _Runner("", "-n --server-num -s --server-args"),
    "coverage": _Runner("run", "--source --rcfile --data-file --include --omit"),
    "rtk": _Runner("proxy err test summary run", verb_is_optional=True),
}


def behind_runners(command: Command) -> list[Command]:
    """What the command runs through runners, outermost first; nothing if it is no runner.

    `rtk uv run pytest -q` gives `uv run pytest -q` and `pytest -q`.
    """
    layers: list[Command] = []
    while len(layers) < _MOST_LAYERS and (inner := _run_by(command)):
        layers.append(inner)
        command = inner
    return layers


def innermost(command: Command) -> Command:
    """What runs in the end: the command itself, if it is no runner."""
    return [command, *behind_runners(command)][-1]


def may_run_a_task(command: Command) -> bool:
    """Whether the word behind a runner may name a task of the project, and not the program of that name."""
    layers = (layer.words for layer in (command, *behind_runners(command)))
    return any(words and words[0] in _RUNNERS and _RUNNERS[words[0]].own_verbs for words in layers)


def _run_by(command: Command) -> Command | None:
    rest = _after_runner(command.words) if command.words else ()
    if not rest:
        return None
    # `npx prettier@3` runs prettier.
    words = tuple(wrappers.unwrapped([_VERSION.sub("", rest[0]), *rest[1:]]))
    folder = _folder_behind(command, command.words[: -len(rest)])
    return replace(command, words=words, folder=folder) if words else None


def _folder_behind(command: Command, runner_words: Sequence[str]) -> str:
    runner = _RUNNERS.get(runner_words[0], _Runner(""))
    for word, following in pairwise([*runner_words[1:], ""]):
        option, _, value = word.partition("=")
        if option in runner.package.split():
            return entered(command.folder, _SOME_PACKAGE, {})
        if option in runner.folder.split():
            return entered(command.folder, value or following, command.variables)
    return command.folder


def _after_runner(words: Sequence[str]) -> Sequence[str]:
    name, *rest = words
    if re.fullmatch(r"py|python[\d.]*", name):
        rest = wrappers.after_options(rest, ("-W", "-X"), until=("-m", "-c", "-"))
        return _script_in(rest[1:] if rest[:1] == ["-m"] else rest)
    if name in ("node", "php"):
        return _script_in(wrappers.after_options(rest, ("--require", "--import", "-d"), until=_NO_SCRIPT))
    if script := wrappers.script_file(words):
        return script
    if name == "nix" and rest[:1] in (["develop"], ["shell"]):
        return _after(rest, "-c") or _after(rest, "--command")
    if name == "uv" and rest[:2] == ["tool", "run"]:
        rest = rest[1:]
    runner = _RUNNERS.get(name)
    if runner is None:
        return ()
    rest = wrappers.after_options(rest, runner.options.split())
    if name == "yarn" and rest[:1] == ["workspace"]:
        rest = rest[2:]
    if rest and rest[0] in runner.verbs.split():
        rest = rest[1:]
    elif runner.own_verbs:
        return () if rest and rest[0] in runner.own_verbs.split() else rest
    elif runner.verbs and not runner.verb_is_optional:
        return ()
    if name == "mise":
        # Its tools come first: `mise exec node@22 -- npm test`.
        return _after(rest, "--")
    return wrappers.after_options(rest, runner.options.split())[runner.operands :]


def _script_in(words: Sequence[str]) -> Sequence[str]:
    return () if words and words[0].startswith("-") else words


def _after(words: Sequence[str], mark: str) -> Sequence[str]:
    return words[words.index(mark) + 1 :] if mark in words else ()
