import datetime as dt
import hashlib
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from errata.cli.terminal import note, opened
from errata.errors import ErrataError
from errata.report.dashboard import figures, page
from errata.settings import Settings
from errata.store.writer import write_atomically

Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the page here, and not to the cache folder.")
]
Open = Annotated[bool, typer.Option("--open/--no-open", help="Open the page in the browser.")]


def run(out: Out = None, show: Open = True) -> None:
    """Write one HTML page on whether the agent is getting better, and open it."""
    with opened() as memory:
        html = page.render(figures.gather(memory.snapshot(), memory.journal, dt.date.today()))
        project = memory.project
        name = hashlib.sha256(bytes(project.root or project.folder)).hexdigest()[:12]
        present(html, out or private_file(memory.settings, name), show=show)


def private_file(settings: Settings, name: str) -> Path:
    """The page shows central records too, so it is kept out of the repository and from other users."""
    file = settings.cache / "dashboards" / f"{name}.html"
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    file.touch()
    file.chmod(0o600)
    return file


def present(html: str, file: Path, *, show: bool) -> None:
    file = file.expanduser().absolute()
    if file.exists() and not file.is_file():
        raise ErrataError(f"{file} is not a file. Give --out a file's name, such as dashboard.html.")
    write_atomically(file, html.encode())
    print(file, flush=True)
    if show and not webbrowser.open(file.as_uri()):
        note("No browser could be started. Open the file in one.")
