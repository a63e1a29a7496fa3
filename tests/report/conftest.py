import datetime as dt

import pytest
import time_machine

from tests.conftest import git, write


@pytest.fixture
def lesson(project):
    def write_one(id, text, folder=project / ".errata", **header):
        keys = "".join(f"{key}: {value}\n" for key, value in ({"date": "2025-03-01"} | header).items())
        return write(folder / f"lessons/{id}.md", f"---\n{keys}---\n{text}\n")

    return write_one


@pytest.fixture
def go_to_day():
    """Moves the clock to noon on that day from tomorrow, so that no file's own time lies ahead of it."""
    first = dt.datetime.combine(dt.date.today() + dt.timedelta(1), dt.time(12))
    with time_machine.travel(first.timestamp()) as clock:

        def go_to(day):
            clock.move_to((first + dt.timedelta(day)).timestamp())
            return dt.date.today()

        yield go_to


@pytest.fixture
def in_a_clone(project, errata, tmp_path, monkeypatch):
    """Commits, and runs a command as a teammate would: in a clone, with a journal of their own."""
    clone = tmp_path.resolve() / "teammate/shop"

    def run(*arguments):
        git(project, "add", ".")
        git(project, "commit", "--quiet", "--allow-empty", "-m", "Records")
        if clone.exists():
            git(clone, "pull", "--quiet")
        else:
            git(project, "clone", "--quiet", ".", str(clone))
        with monkeypatch.context() as patch:
            patch.chdir(clone)
            return errata(*arguments)

    return run
