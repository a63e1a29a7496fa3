import re
from pathlib import Path

import pytest

from errata import Settings, settings


@pytest.mark.parametrize(
    ("name", "value", "field", "expected"),
    [
        ("ERRATA_OFF", "1", "off", True),
        ("ERRATA_OFF", "False", "off", False),
        ("ERRATA_QUIET", "yes", "quiet", True),
        ("ERRATA_PROJECT", " shop ", "project", "shop"),
        ("ERRATA_DIR", "${user_config.dir}", "records_dir", None),
        ("ERRATA_MODEL", "a/b, c/d,", "models", ("a/b", "c/d")),
        ("ERRATA_MODEL", "", "models", settings.DEFAULT_MODELS),
    ],
)
def test_a_variable_sets_its_field(name, value, field, expected):
    assert getattr(Settings.from_env({name: value}), field) == expected


def test_a_tilde_is_the_home_folder(home):
    chosen = Settings.from_env({"ERRATA_HOME": "~/a", "CLAUDE_PROJECT_DIR": "~/b"})
    assert (chosen.home, chosen.start) == (home / "a", home / "b")
    assert (Settings.from_env({}).home, Settings.from_env({}).start) == (home / ".errata", home)


def test_off_the_path_the_command_is_given_whole():
    assert Settings.from_env({"PATH": ""}).command.count("/") > 1


def test_every_variable_is_documented():
    page = (Path(__file__).parents[1] / "docs/settings.md").read_text("utf-8")
    names = re.findall(r'"((?:ERRATA|CLAUDE)_\w+)"', Path(settings.__file__).read_text("utf-8"))
    assert names and [name for name in names if f"`{name}`" not in page] == []
