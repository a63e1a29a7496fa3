"""Whether a past conversation was about this project."""

import contextlib
import os
import re
from enum import Enum, auto
from itertools import islice
from pathlib import Path

from errata.clients.transcripts import Beginning, Transcript
from errata.errors import ErrataError
from errata.lazy import lazy_property
from errata.store.git import git
from errata.store.project import Project

_IN_EVERY_REPOSITORY = ("", "HEAD", "main", "master", "develop", "dev", "trunk")
_STEPS_SAMPLED = 200


class Owner(Enum):
    THIS_PROJECT = auto()
    ANOTHER = auto()
    UNKNOWN = auto()
    """Its folder is gone, and too little says whose it was."""


class Ownership:
    """Goes by where a conversation began. The name of the client's folder would not do: `shop/web` and
    `shop-web` are given the same.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._owners: dict[str, Owner] = {}

    def of(self, transcript: Transcript) -> Owner:
        start = transcript.start()
        owner = self.of_folder(start.folder)
        if owner is Owner.UNKNOWN and self._was_a_worktree(transcript, start):
            # The other conversations in that folder may have less to show.
            owner = self._owners[start.folder] = Owner.THIS_PROJECT
        return owner

    def of_folder(self, folder: str) -> Owner:
        if folder not in self._owners:
            self._owners[folder] = self._judge(folder)
        return self._owners[folder]

    def _judge(self, folder: str) -> Owner:
        # On Windows, no other machine's path is absolute; here, no Windows path is.
        if not os.path.isabs(folder) or "\0" in folder:
            return Owner.ANOTHER
        ours = self._project.repository
        theirs = Project.find(self._project.settings, Path(folder)).repository
        if ours and theirs and theirs.is_relative_to(ours):
            # A submodule's repository lies inside that of its parent.
            return Owner.THIS_PROJECT
        if not ours and not theirs and self._project.relative(folder) is not None:
            return Owner.THIS_PROJECT
        # A repository around ours, such as one of dotfiles, may have had our worktrees inside it too.
        is_claimed = theirs and ours and not ours.is_relative_to(theirs.parent)
        if self._project.git_dir and not is_claimed and not os.path.exists(folder):
            return Owner.UNKNOWN
        return Owner.ANOTHER

    def _was_a_worktree(self, transcript: Transcript, start: Beginning) -> bool:
        """Git remembers a worktree until it is pruned. Then it takes two signs, as one may be chance."""
        folder = Path(start.folder)
        if any(folder.is_relative_to(worktree) for worktree in self._worktrees):
            return True
        has_our_branch = start.branch not in _IN_EVERY_REPOSITORY and start.branch in self._branches
        name = re.escape(self._project.name.rpartition("/")[2])
        has_our_name = bool(re.search(rf"(?i)(?<![a-z]){name}(?![a-z])", start.folder))
        if has_our_branch and has_our_name:
            return True
        return (has_our_branch or has_our_name) and self._has_our_files(transcript, folder)

    def _has_our_files(self, transcript: Transcript, folder: Path) -> bool:
        """Whether most files that it worked on are here. Those at the top are in every project."""
        names = set()
        for step in islice(transcript.steps(), _STEPS_SAMPLED):
            file = Path(step.event.file)
            if file.is_relative_to(folder) and file.parent != folder:
                names.add(file.relative_to(folder))
        here = [name for name in names if os.path.exists(self._root / name)]
        return 2 * len(here) > len(names)

    @lazy_property
    def _worktrees(self) -> list[Path]:
        lines = self._git_lines("worktree", "list", "--porcelain")
        return [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]

    @lazy_property
    def _branches(self) -> set[str]:
        local = self._git_lines("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
        remote = self._git_lines("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes")
        return {*local, *remote}

    @property
    def _root(self) -> Path:
        return self._project.root or self._project.settings.start

    def _git_lines(self, *arguments: str) -> list[str]:
        with contextlib.suppress(ErrataError):
            return os.fsdecode(git(self._root, *arguments)).splitlines()
        return []
