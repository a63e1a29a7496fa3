import re
from pathlib import Path

import pytest

from errata.checks.examples import require_proven
from errata.records.reading import read

PAGE = (Path(__file__).parents[2] / "docs/checks.md").read_text(encoding="utf-8")
RECIPES = re.findall(r"(?s)```markdown\n(.*?)```", PAGE)


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: re.search("# (.*)", recipe)[1])
def test_each_recipe_in_the_docs_has_examples_and_passes_them(recipe):
    rule, problems = read(recipe.encode(), "rule", "recipe.md")
    assert rule.checks and not problems
    require_proven(rule)
