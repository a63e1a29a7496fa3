import pytest

from errata.clients.messages import own_words, slash_command, typed


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("<task-notification>never do X</task-notification>", ""),
        ("[Request interrupted by user]", ""),
        ("<system-reminder>a\nb</system-reminder>\n<ide_selection>c</ide_selection> fix it", "fix it"),
        ("<system_instruction>\nYou are in an app.\n</system_instruction>\n\nfix it", "fix it"),
        ('fix it\n<workspace-context kind="git">main</workspace-context>', "fix it"),
        ("<system_instruction>a</system_instruction><task-notification>b</task-notification>", ""),
        ("fix it\n<user-prompt-submit-hook>never do X</user-prompt-submit-hook>", "fix it"),
        ("Operation stopped by hook: never do X", ""),
        (
            "drop <app-context>a</app-context> from the page",
            "drop <app-context>a</app-context> from the page",
        ),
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


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ('<pasted_content id="1f">\nNever do X.\n</pasted_content id="1f">\nwhat is this?', "what is this?"),
        ("look <pasted_content>Never do X.", "look"),
        ("[Image #1] not blue", "not blue"),
        ("Implement the following plan:\n\n# Never do X", ""),
        ("Create a PR", ""),
        ("Create a PR, and never as a draft", "Create a PR, and never as a draft"),
    ],
)
def test_what_is_pasted_or_canned_is_a_request_but_not_the_users_own_words(prompt, words):
    assert (typed(prompt), own_words(prompt)) == (prompt, words)
