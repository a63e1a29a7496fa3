import pytest

from errata.clients.messages import slash_command, typed


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("<task-notification>never do X</task-notification>", ""),
        ("[Request interrupted by user]", ""),
        ("<system-reminder>a\nb</system-reminder>\n<ide_selection>c</ide_selection> fix it", "fix it"),
        ("what is a <task-notification>?", "what is a <task-notification>?"),
        ("<channel-list> renders twice", "<channel-list> renders twice"),
    ],
)
def test_only_what_a_person_typed_is_kept(prompt, words):
    assert typed(prompt) == words


@pytest.mark.parametrize(
    ("text", "parts"),
    [("/errata:log a b", ("errata:log", "a b")), ("/plan", ("plan", "")), ("/src/a.py", ("", "/src/a.py"))],
)
def test_a_slash_command_is_told_from_a_path(text, parts):
    assert slash_command(text) == parts
