import os
import shlex
import subprocess

import typer

from errata.cli.terminal import FINDING, Id, find, opened
from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.display import line
from errata.store.catalog import NoSuchRecord
from errata.wording.phrases import problem_line


def run(id: Id) -> None:
    """Open a record in $VISUAL or $EDITOR, then say whether it still reads."""
    with opened() as memory:
        file = _file_of(memory, id)
        _open_editor(file)
        snapshot = memory.snapshot()
        if problems := [problem for problem in memory.snapshot().problems if problem.file == file]:
            print(*(problem_line(memory.project, problem) for problem in problems), sep="\n")
            raise typer.Exit(FINDING)
        try:
            print(f"It still reads: {line(snapshot.at(file))}")
        except NoSuchRecord:
            print("The file is empty or gone, so it is no longer a record.")
            raise typer.Exit(FINDING) from None


def _file_of(memory: Memory, id: str) -> str:
    """A file that does not load has no id, and is the one most in need of an edit."""
    try:
        return find(memory, id).file
    except NoSuchRecord:
        paths = {os.path.abspath(id), os.path.normpath((memory.project.root or memory.settings.start) / id)}
        for problem in memory.snapshot().problems:
            stem = os.path.splitext(os.path.basename(problem.file))[0]
            if problem.file in paths or id == stem or stem.endswith(f"-{id.rpartition('-')[2]}"):
                return problem.file
        raise


def _open_editor(file: str) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        # No shell: the file's name comes from the repository.
        if os.name == "nt":
            code = subprocess.call(f"{editor} {subprocess.list2cmdline([file])}")
        else:
            code = subprocess.call([*([editor] if os.path.isfile(editor) else shlex.split(editor)), file])
    except (OSError, ValueError):
        raise ErrataError(
            f"The editor `{editor}` could not be started. Set EDITOR to one that can."
        ) from None
    if code:
        raise ErrataError(f"The editor `{editor}` ended with status {code}. Check EDITOR, and the file.")
