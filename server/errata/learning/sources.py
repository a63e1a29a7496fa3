"""What a scan reads: conversations or reviews, and of those the part that was asked for."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from errata.clients.transcripts import Message
from errata.learning import history
from errata.learning.bookmark import ScanBookmark
from errata.learning.reviews import review_comments
from errata.records.display import one_line
from errata.store.backlog import Progress
from errata.store.project import Project
from errata.wording.phrases import counted


@dataclass(frozen=True)
class Material:
    said: Iterable[Message]
    count: int
    """Of conversations, or of pull requests."""
    is_reviews: bool = False
    notes: list[str] = field(default_factory=list)
    """What was not read, and how to get it."""

    @property
    def unit(self) -> str:
        return "pull request" if self.is_reviews else "conversation"


@dataclass(frozen=True)
class Sources:
    project: Project
    first_day: dt.date | None
    bookmark: ScanBookmark | None
    """Given if only what is new is wanted."""
    warn: history.Warn
    progress: Progress

    def reviews(self) -> Material:
        root = self.project.root or self.project.settings.start
        said = list(self._wanted(review_comments(root, self.first_day)))
        notes = []
        if not said:
            kind = "new review comments" if self.bookmark or self.first_day else "review comments"
            notes.append(f"The repository's members have left no {kind}.")
        return Material(said, len({message.conversation for message in said}), is_reviews=True, notes=notes)

    def conversations(self, place: Path | None, *, everywhere: bool, deleted: bool) -> Material:
        past = history.find(self.project, self.warn, place, everywhere=everywhere)
        transcripts = past.transcripts + past.unplaced if deleted else past.transcripts
        notes = []
        if not transcripts and (past.of_others or past.unplaced):
            notes.append(
                "No conversation was started in this project. To read those of the others, add --all."
            )
        elif not transcripts:
            folders = place or " or ".join(map(str, history.formats(self.project.settings).values()))
            notes.append(one_line(f"No conversations were found in {folders}.", 500))
        if past.unplaced and not deleted:
            notes.append(
                f"Not read: {counted(len(past.unplaced), 'conversation')} in folders that are gone."
                " If those were this project's worktrees, add --deleted."
            )
        if self.bookmark:
            unread = [transcript for transcript in transcripts if not self.bookmark.has_read(transcript)]
            if earlier := len(transcripts) - len(unread):
                notes.append(
                    f"Read earlier: {counted(earlier, 'conversation')}. To see all, leave out --new."
                )
            transcripts = unread
            if not self.first_day:
                self.bookmark.pass_over(transcripts)
        said = history.messages(transcripts, self.warn, self.progress)
        return Material(self._wanted(said), len(transcripts), notes=notes)

    def _wanted(self, said: Iterable[Message]) -> Iterable[Message]:
        if day := self.first_day:
            said = (message for message in said if message.time and message.time.date() >= day)
        return self.bookmark.new(said) if self.bookmark else said
