"""The comments that a repository's members left on the code of its pull requests, read through `gh`."""

import datetime as dt
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from errata.clients.transcripts import JsonObject, Message, part_of, text_of, time_of
from errata.errors import ErrataError
from errata.records.display import excerpt

# Anybody can comment on a public pull request, and what is read here goes to the agent.
_MEMBERS = ("OWNER", "MEMBER", "COLLABORATOR")
_MINUTES = 10
_NEEDS_LOGIN = 4
_SPACE = re.compile(r"\s*")
_HIDDEN = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_SUGGESTION = re.compile(r"(?s)```suggestion[^\n]*\n(.*?)```")


def review_comments(root: Path, since: dt.date | None = None) -> list[Message]:
    path = "repos/{owner}/{repo}/pulls/comments?per_page=100"
    if since:
        # A day early, whatever the time zone.
        path += f"&since={max(since, dt.date(2008, 1, 2)) - dt.timedelta(days=1)}T00:00:00Z"
    comments = _items(_gh(root, "api", "--paginate", path))
    return [_message(comment) for comment in comments if _is_by_a_member(comment)]


def _is_by_a_member(comment: JsonObject) -> bool:
    author = part_of(comment, "user")
    is_bot = author.get("type") == "Bot" or text_of(author, "login").endswith("[bot]")
    return not is_bot and comment.get("author_association") in _MEMBERS


def _message(comment: JsonObject) -> Message:
    # A hunk ends at the line that the comment is about.
    last_line = text_of(comment, "diff_hunk").rstrip().rpartition("\n")[2]
    code = "" if last_line.startswith("@@") else last_line[1:].strip()
    body = _HIDDEN.sub("", text_of(comment, "body"))
    body = _SUGGESTION.sub(lambda found: f"Write `{' '.join(found[1].split())}` instead.", body)
    return Message(
        text=body.strip(),
        time=time_of(comment, "created_at"),
        context=": ".join(filter(None, (text_of(comment, "path"), code))),
        conversation=text_of(comment, "pull_request_url"),
        transcript=text_of(comment, "html_url"),
    )


def _items(output: str) -> Iterator[JsonObject]:
    """Newer versions of `gh` join the pages into one array, and older ones print one after the other."""
    decoder = json.JSONDecoder()
    output = output.strip()
    position = 0
    while position < len(output):
        try:
            page, position = decoder.raw_decode(output, position)
        except (ValueError, RecursionError):
            page = None
        if not isinstance(page, list):
            raise ErrataError("gh did not print a list of comments. Check that `gh api user` works.")
        yield from (item for item in page if isinstance(item, dict))
        if space := _SPACE.match(output, position):
            position = space.end()


def _gh(root: Path, *arguments: str) -> str:
    program = shutil.which("gh")
    if not program:
        raise ErrataError("Reviews are read with GitHub's `gh`. Install it, and run `gh auth login`.")
    # The user's settings for a terminal would put colours into the JSON.
    env = {
        name: value for name, value in os.environ.items() if name not in ("GH_FORCE_TTY", "CLICOLOR_FORCE")
    }
    try:
        done = subprocess.run(
            [program, *arguments],
            cwd=root,
            env=env,
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=60 * _MINUTES,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ErrataError(f"gh took over {_MINUTES} minutes. Read fewer reviews with --since 90d.") from None
    if done.returncode:
        raise ErrataError(_remedy(done.returncode, done.stderr))
    return done.stdout


def _remedy(status: int, complaint: str) -> str:
    if "rate limit" in complaint.lower():
        return "GitHub's rate limit is used up. Try again in an hour, or read less with --since 90d."
    if re.search(r"git remotes|not a git repository", complaint):
        return "No remote of this project is on GitHub. Name the repository with GH_REPO=OWNER/NAME."
    if status == _NEEDS_LOGIN or re.search(r"gh auth login|HTTP 401", complaint):
        return "gh is not logged in. Run `gh auth login`."
    if re.search(r"HTTP 40[34]", complaint):
        return "GitHub does not show this repository to your login. See `gh auth status`."
    return f"gh failed: {excerpt(complaint, 200).rstrip('.')}. Check that `gh pr list` works here."
