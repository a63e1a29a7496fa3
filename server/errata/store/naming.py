"""What a repository is called: after its origin, or else after its folder."""

import re
from pathlib import Path

from errata.errors import ErrataError
from errata.store.git import git


def by_origin(repository: Path) -> str:
    """As `owner/repo`. Empty if it has none."""
    try:
        config = str(repository / "config")
        url = git(repository, "config", "--file", config, "remote.origin.url").decode().strip()
    except (ErrataError, UnicodeDecodeError):
        return ""
    # The host is left out: it may hold a password or a port, and differs between SSH and HTTPS.
    host = re.match(r"(?!file:)(?:[\w+]+://[^/]*|[^/\\]{2,}:)", url)
    if host:
        url = url[host.end() :]
    parts = re.split(r"[/\\]+", url.strip("/").removesuffix(".git"))
    return "/".join(parts[-2:]) if host else parts[-1]


def by_folder(root: Path, repository: Path, git_dir: Path | None) -> str:
    if repository.name in (".git", ".bare"):
        return repository.parent.name
    # The worktrees of a bare repository have no main one to be named after.
    return root.name if repository == git_dir else repository.name.removesuffix(".git")
