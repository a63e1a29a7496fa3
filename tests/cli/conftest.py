import os
import subprocess
import sys

import pytest

from tests.conftest import write

ERRATA = (sys.executable, "-m", "errata")


@pytest.fixture
def shop(project):
    """A project with a record of each kind, a standing rule and an archived one."""
    records = {
        "rules/pnpm": ("id: r-7k3m9q\ndate: 2026-01-05\nwhen: [add a dependency]", "Use pnpm, never npm"),
        "rules/tone": ("id: r-7kzzzz\ndate: 2026-01-04\nalways: true", "No exclamation marks"),
        "lessons/cents": (
            "id: l-cents1\ndate: 2026-01-03\ncategory: environment\npattern: floats\nrelated: [d-wrap11]",
            "Keep prices in cents",
        ),
        "decisions/wrap": ("id: d-wrap11\ndate: 2026-01-02\ndecision: reject", "Offer gift wrap"),
        "context/wax": ("id: c-wax111\ndate: 2026-01-01", "The wax is soy"),
        "rules/yarn": ("id: r-yarn11\ndate: 2025-12-31\nstatus: archived", "Use yarn"),
    }
    for name, (header, title) in records.items():
        write(project / f".errata/{name}.md", f"---\n{header}\n---\n# {title}\n")
    return project


@pytest.fixture
def process(home):
    """Runs the command line as a real process; keyword arguments are environment variables."""

    def run(*arguments, stdin=b"", stdout=subprocess.PIPE, **env):
        return subprocess.run(
            [*ERRATA, *arguments],
            input=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=os.environ | env,
            timeout=120,
            check=False,
        )

    return run


def ids(ran):
    assert ran.code == 0, ran.err
    return [line.partition("\t")[0] for line in ran.out.splitlines()]
