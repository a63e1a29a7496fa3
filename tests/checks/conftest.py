import json

import pytest

from tests.conftest import write


@pytest.fixture
def rule(project):
    """Writes a rule with these checks by hand."""

    def write_rule(id, *checks, title="A rule"):
        listed = "".join(f"  - {json.dumps(check, ensure_ascii=False)}\n" for check in checks)
        return write(project / f".errata/rules/{id}.md", f"---\nchecks:\n{listed}---\n# {title}\n")

    return write_rule
