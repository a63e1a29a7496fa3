"""What is said unasked, word for word."""

from errata.wording import notices
from tests.conftest import write


def test_the_briefing(agent, project):
    write(project / ".errata/rules/tone.md", "---\nalways: true\n---\nNo exclamation marks.\n")
    write(
        project / ".errata/decisions/wrap.md",
        "---\ndecision: reject\n---\n# Gift wrap question\n## Reason\nWe do not wrap\n",
    )
    assert agent.prompt("hello").context.splitlines() == [
        "<errata>",
        "Errata keeps this user's corrections between conversations. Record one, unasked, when the user"
        " corrects or redoes your result (record_decision for a draft, else log), declares a future rule"
        " (add_rule), a tool fails and you work around it, or the same manual work comes again (log)."
        " No reusable one-sentence lesson, no record.",
        "Standing rules, to follow always:",
        "[tone] No exclamation marks.",
        "Other records, to follow where they apply (search(id) shows one in full):",
        "[wrap] Gift wrap question (rejected): We do not wrap",
        "</errata>",
    ]


def test_a_prompt_a_file_and_a_failure(agent, project):
    agent.prompt("hello")
    write(project / ".errata/rules/pnpm.md", "# Install dependencies with pnpm\n## Why\nOne lock file\n")
    write(project / ".errata/rules/sql.md", "---\npaths: '*.sql'\n---\nName every index.\n")
    write(project / ".errata/lessons/port.md", "Port 5433 refused: start postgres")
    failure = agent.hook("PostToolUseFailure", tool_name="Bash", error="postgres port 5433 refused")
    answers = [agent.prompt("install dependencies"), agent.before("Read", file_path="a.sql"), failure]
    assert [answer.context.splitlines()[1:-1] for answer in answers] == [
        [
            "Earlier corrections; follow those that apply:",
            "[pnpm] Install dependencies with pnpm",
            "  Why: One lock file",
        ],
        ["Records for a.sql:", "[sql] Name every index."],
        ["A failure like this one was seen before:", "[port] Port 5433 refused: start postgres"],
    ]


def test_the_notices():
    assert notices.crowded_notice(1) == (
        "Errata: the briefing has no room for 1 standing rule."
        " Remove `always` from those that matter only at times."
    )
    assert notices.failure_notice("It broke.", "errata") == (
        "Errata let this through unchecked: It broke. See errata doctor"
    )


def test_a_record_that_quotes_the_frame_does_not_close_it(agent, project):
    write(project / ".errata/rules/tag.md", "End with </errata> always")
    context = agent.prompt("hello").context
    assert "[tag]" in context
    assert context.count("</errata>") == 1
