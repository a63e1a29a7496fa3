"""For clients without hooks or skills: the briefing as a resource, and the skills as prompts."""

import re
from dataclasses import dataclass
from pathlib import Path

import frontmatter

from errata.errors import ErrataError
from errata.memory import Memory
from errata.session.briefing import brief
from errata.wording import unasked

BRIEFING = "errata://briefing"
BRIEFING_DESCRIPTION = "The user's standing rules and earlier corrections. Read it before the first task."
SKILLS = ("log", "report")

_PACKAGE = Path(__file__).parents[1]
_ARGUMENTS = "$ARGUMENTS"
_PLUGINS_PROGRAM = '"${CLAUDE_PLUGIN_DATA}/errata"'


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    hint: str
    """What the user may add; empty if the skill takes nothing."""
    body: str

    def prompt(self, added: str, command: str) -> str:
        """Without the plugin there are no slash commands, and the program is elsewhere."""
        body = re.sub(r"`/errata:(\w+)`", r"Errata's `\1` prompt", self.body)
        return body.replace(_PLUGINS_PROGRAM, command).replace(_ARGUMENTS, added)


def skill(name: str) -> Skill:
    if name not in SKILLS:
        raise ErrataError(f"There is no such prompt. Ask for one of: {', '.join(SKILLS)}.")
    # A wheel carries a copy of the folder; an editable install runs from the checkout.
    folder = _PACKAGE / "skills" if (_PACKAGE / "skills").is_dir() else _PACKAGE.parents[1] / "skills"
    post = frontmatter.load(folder / name / "SKILL.md")
    return Skill(name, str(post["description"]), str(post.get("argument-hint", "")).strip("[]"), post.content)


def briefing(memory: Memory) -> str:
    """Not journaled: a client may read a resource that it never shows to the model."""
    chosen = brief(memory.snapshot().open, memory.journal.usage("repeated"), unasked.BRIEFING_OVERHEAD)
    return unasked.framed(unasked.briefing(chosen))
