"""Programs that run another one in a project's environment, such as `uv run` and `npx`.

Unlike a wrapper (`sudo`, `env`), a runner stays part of the command, since "use `uv run pytest`, not
`pytest`" is a common rule. Whoever wants to look behind it asks here.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from errata.shell import wrappers
from errata.shell.command import Command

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


_UV = (
    "-w --with --with-editable --with-requirements -p --python --project --directory --package --extra "
    "--group --only-group --no-group --env-file --from --index --index-url --config-file --cache-dir"
)
_NPM = "-p --package --prefix -w --workspace --registry"
_RUNNERS = {
    "uv": _Runner("run", _UV),
    "uvx": _Runner("", _UV),
    "poetry": _Runner("run", "-C --directory -P --project"),
    "pdm": _Runner("run", "-p --project --venv"),
    "hatch": _Runner("run", "-e --env"),
    "pipenv": _Runner("run"),
    "rye": _Runner("run"),
    "pipx": _Runner("run", "--spec --python"),
    "pixi": _Runner("run exec", "-e --environment --manifest-path -s --spec"),
    "conda": _Runner("run", "-n --name -p --prefix --cwd"),
    "mamba": _Runner("run", "-n --name -p --prefix --cwd"),
    "micromamba": _Runner("run", "-n --name -p --prefix --cwd"),
    "npx": _Runner("", _NPM),
    "pnpx": _Runner("", _NPM),
    "bunx": _Runner("", _NPM),
    "npm": _Runner("exec x", _NPM),
    "pnpm": _Runner("exec dlx", "-C --dir -F --filter --package"),
    "yarn": _Runner("exec dlx", "--cwd -p --package"),
    "bun": _Runner("x", "--cwd -p --package"),
    "corepack": _Runner(""),
    "bundle": _Runner("exec", "--gemfile"),
    "composer": _Runner("exec", "-d --working-dir"),
    "mise": _Runner("exec x", "-C --cd -E --env -j --jobs"),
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
    "rtk": _Runner("proxy err test summary run", verb_is_optional=True),
}


def behind_runners(command: Command) -> list[Command]:
    """What the command runs through runners, outermost first; nothing if it is no runner.

    `rtk uv run pytest -q` gives `uv run pytest -q` and `pytest -q`.
    """
    layers: list[Command] = []
    words = _run_by(command.words)
    while words and len(layers) < _MOST_LAYERS:
        layers.append(replace(command, words=words))
        words = _run_by(words)
    return layers


def innermost(command: Command) -> Command:
    """What runs in the end: the command itself, if it is no runner."""
    return [command, *behind_runners(command)][-1]


def _run_by(words: Sequence[str]) -> tuple[str, ...]:
    rest = _after_runner(words) if words else ()
    if not rest:
        return ()
    # `npx prettier@3` runs prettier.
    return tuple(wrappers.unwrapped([_VERSION.sub("", rest[0]), *rest[1:]]))


def _after_runner(words: Sequence[str]) -> Sequence[str]:
    name, *rest = words
    if re.fullmatch(r"py|python[\d.]*", name):
        rest = wrappers.after_options(rest, ("-W", "-X"), until=("-m", "-c"))
        return rest[1:] if rest[:1] == ["-m"] else ()
    if name == "nix" and rest[:1] in (["develop"], ["shell"]):
        return _after(rest, "-c") or _after(rest, "--command")
    if name == "uv" and rest[:2] == ["tool", "run"]:
        rest = rest[1:]
    runner = _RUNNERS.get(name)
    if runner is None:
        return ()
    rest = wrappers.after_options(rest, runner.options.split())
    if rest and rest[0] in runner.verbs.split():
        rest = rest[1:]
    elif runner.verbs and not runner.verb_is_optional:
        return ()
    if name == "mise":
        # Its tools come first: `mise exec node@22 -- npm test`.
        return _after(rest, "--")
    return wrappers.after_options(rest, runner.options.split())[runner.operands :]


def _after(words: Sequence[str], mark: str) -> Sequence[str]:
    return words[words.index(mark) + 1 :] if mark in words else ()
