"""Whether git would leave a record out of a commit."""

import os
from collections.abc import Sequence
from pathlib import Path

from errata.errors import ErrataError
from errata.store.git import fields, git
from errata.store.project import Project


def ignoring_rule(project: Project, files: Sequence[str]) -> str:
    """Where git is told to ignore one of the project's records, such as `.gitignore:3`; else empty."""
    committed = [os.fsencode(file) for file in files if project.folder_of(file).is_cloned]
    if not (committed and project.root and project.git_dir):
        return ""
    try:
        answer = git(project.root, "check-ignore", "--verbose", "-z", "--stdin", given=b"\0".join(committed))
    except ErrataError:
        # This is also how git says that it ignores none.
        return ""
    parts = fields(answer)
    for source, line, pattern in zip(parts[0::4], parts[1::4], parts[2::4], strict=False):
        if not pattern.startswith("!"):
            return f"{Path(source).as_posix()}:{line}"
    return ""
