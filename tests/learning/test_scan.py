import datetime as dt
import re

import pytest

from errata.clients.claude_transcripts import ClaudeTranscript
from errata.clients.transcripts import Beginning
from errata.learning import history, scan
from errata.learning.bookmark import unread_conversations
from tests.clients.test_transcripts import assistant, text, transcript, user
from tests.conftest import git, snapshot, write

PNPM = "Stop using npm, I told you before. We use pnpm here."
PNPM_AGAIN = "You used npm again. I told you to use pnpm."
MIGRATIONS = "Stop editing the old migrations, I told you before."
KOREAN = "앞으로는 커밋 메시지를 항상 영어로 써줘."


def texts(ran):
    return [[message["text"] for message in group["messages"]] for group in ran.json["groups"]]


def test_feedback_is_grouped_by_meaning_with_the_most_repeated_first(minilm, talk, errata):
    talk("one", PNPM, "Add a cart page.", PNPM_AGAIN, MIGRATIONS, KOREAN)
    assert texts(errata("scan", "--json")) == [[PNPM_AGAIN, PNPM], [KOREAN], [MIGRATIONS]]


def test_the_same_scolding_does_not_group_different_subjects(talk, errata):
    talk("one", PNPM, MIGRATIONS)
    assert texts(errata("scan", "--json")) == [[MIGRATIONS], [PNPM]]


def test_the_list_gives_dates_and_context_and_nothing_is_saved(talk, errata, project, home):
    talk("one", assistant(text("I ran\nnpm install.")), PNPM, PNPM, MIGRATIONS)
    assert errata("scan", "--limit", 1).out.splitlines() == [
        "Group 1: 2 messages",
        f"   2026-03-03  {PNPM}",
        "               after: I ran npm install.",
        f"   2026-03-02  {PNPM}",
        "               after: I ran npm install.",
        "",
        "Found 3 corrections in 1 conversation.",
        "Not shown: 1 group. To see all, add --limit 2.",
        "Nothing was saved. In Claude Code, /errata:setup turns these into records.",
    ]
    assert snapshot(project, home / ".errata") == {}


def test_a_line_that_a_fork_repeats_counts_once(talk, errata):
    talk("one", PNPM)
    talk("fork", PNPM, PNPM)
    assert texts(errata("scan", "--json")) == [[PNPM, PNPM]]


def test_secrets_are_masked_even_where_the_text_is_cut_and_escapes_are_disarmed(talk, errata):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    talk("one", assistant(text(f"{'word ' * 29}{token}")), f"{PNPM} \x1b[2J {token}")
    out = errata("scan").out
    assert PNPM in out
    assert "a1B2" not in out
    assert "\x1b" not in out


def test_of_a_long_message_the_feedback_is_shown(talk, errata):
    talk("one", f"{'Add a cart page with a list of the items and a total at the bottom. ' * 6}{MIGRATIONS}")
    assert texts(errata("scan", "--json")) == [[MIGRATIONS]]


def test_what_a_record_covers_is_left_out_unless_asked_for(minilm, talk, errata, project):
    talk("one", PNPM, MIGRATIONS, KOREAN)
    write(project / ".errata/rules/pnpm.md", "# Use pnpm, never npm\n")
    write(project / ".errata/rules/commits.md", f"---\nstatus: archived\n---\n# {KOREAN}\n")
    ran = errata("scan", "--json")
    assert (texts(ran), ran.json["recorded"]) == ([[MIGRATIONS]], 2)
    assert len(texts(errata("scan", "--json", "--recorded"))) == 3


@pytest.mark.parametrize(
    "rule",
    ["Add a log entry for every change to an order", "Add changelog entries"],
    ids=["near", "opposite"],
)
def test_a_record_on_a_neighbouring_subject_or_of_the_opposite_hides_nothing(
    minilm, talk, errata, project, rule
):
    talk("one", "stop adding changelog entries")
    write(project / ".errata/rules/a.md", f"# {rule}\n")
    assert texts(errata("scan", "--json")) == [["stop adding changelog entries"]]


def test_conversations_of_deleted_folders_are_offered(talk, errata, project):
    talk("ours", MIGRATIONS)
    talk("gone", PNPM, folder=project.with_name("tree"))
    assert "Not read: 1 conversation in folders that are gone" in errata("scan").out
    assert sorted(texts(errata("scan", "--json", "--deleted"))) == [[MIGRATIONS], [PNPM]]


def test_new_gives_each_message_once_whatever_its_date(talk, errata):
    talk("one", PNPM)
    assert texts(errata("scan", "--json")) == texts(errata("scan", "--json", "--new")) == [[PNPM]]
    assert errata("scan", "--new").out == "Read earlier: 1 conversation. To see all, leave out --new.\n"
    talk("one", PNPM, MIGRATIONS)
    talk("fork", PNPM)
    talk("copied from the old laptop", KOREAN, month=1)
    assert texts(errata("scan", "--json", "--new")) == [[MIGRATIONS], [KOREAN]]
    assert len(texts(errata("scan", "--json"))) == 3


def test_what_since_left_out_is_still_new(talk, errata):
    talk("one", PNPM, MIGRATIONS)
    assert texts(errata("scan", "--json", "--new", "--since", "2026-03-02")) == [[MIGRATIONS]]
    assert texts(errata("scan", "--json", "--new")) == [[PNPM]]


def test_a_bookmark_that_cannot_be_written_costs_only_a_warning(talk, errata, memory):
    talk("one", PNPM)
    write(memory.settings.state / "scanned", "A file, where a folder should be.")
    ran = errata("scan", "--json", "--new")
    assert (ran.code, texts(ran)) == (0, [[PNPM]])
    assert "will read these again" in ran.err


def test_each_project_has_its_own_bookmark_which_holds_no_words(talk, errata, project, memory, monkeypatch):
    path = talk("one", PNPM)
    errata("scan", "--new", path)
    [bookmark] = (memory.settings.state / "scanned").iterdir()
    assert b"npm" not in bookmark.read_bytes()
    git(project, "init", "../other")
    monkeypatch.chdir(project.with_name("other"))
    assert texts(errata("scan", "--json", "--new", path)) == [[PNPM]]


def test_unread_conversations_are_counted_without_the_siblings(errata, project, memory, home):
    def talk_in(folder, name):
        slug = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
        transcript(home / f".claude/projects/{slug}/{name}.jsonl", user(PNPM, cwd=str(folder)))

    talk_in(project, "one")
    talk_in(project / "web", "two")
    talk_in(project.with_name("shop-web"), "three")
    assert (unread_conversations(memory.project), unread_conversations(memory.project, at_most=1)) == (2, 1)
    errata("scan", "--new")
    talk_in(project, "four")
    assert unread_conversations(memory.project) == 1


def test_other_projects_are_read_only_with_all_or_a_path(talk, errata, project):
    other = talk("other", PNPM, folder=project.with_name("shop-web"))
    assert "add --all" in errata("scan").out
    talk("ours", MIGRATIONS)
    talk("ours/subagents/agent-1", KOREAN)
    assert texts(errata("scan", "--json")) == [[MIGRATIONS]]
    assert texts(errata("scan", "--json", other)) == [[PNPM]]
    assert sorted(texts(errata("scan", "--json", "--all"))) == [[MIGRATIONS], [PNPM]]
    assert f"in: {project.with_name('shop-web')}" in errata("scan", "--all").out


def test_the_demo_opens_no_transcript_though_it_saves_a_check(talk, errata, monkeypatch):
    talk("one", PNPM)
    opened = []
    monkeypatch.setattr(
        ClaudeTranscript, "start", lambda transcript: opened.append(transcript) or Beginning()
    )
    assert (errata("demo").code, opened) == (0, [])
    errata("scan")
    assert len(opened) == 1


def test_the_clients_own_config_folder_is_honoured(talk, errata, home, monkeypatch):
    talk("one", PNPM, config=home / "work")
    assert errata("scan").out == f"No conversations were found in {home / '.claude/projects'}.\n"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~/work")
    assert texts(errata("scan", "--json")) == [[PNPM]]


def test_since_takes_a_date_or_a_span(talk, errata):
    path = talk("one", PNPM, MIGRATIONS)
    assert texts(errata("scan", "--json", "--since", "2026-03-02")) == [[MIGRATIONS]]
    ago = {PNPM: 20, MIGRATIONS: 10}
    transcript(path, *(user(p, timestamp=str(dt.date.today() - dt.timedelta(n))) for p, n in ago.items()))
    assert texts(errata("scan", path, "--json", "--since", "2w")) == [[MIGRATIONS]]
    assert texts(errata("scan", path, "--json", "--since", "20d")) == [[MIGRATIONS], [PNPM]]


def test_of_too_much_feedback_the_newest_is_kept_and_the_user_is_told(talk, errata, monkeypatch):
    monkeypatch.setattr(scan, "MOST_MESSAGES", 2)
    talk("one", PNPM, MIGRATIONS, KOREAN)
    assert texts(errata("scan", "--json")) == [[KOREAN], [MIGRATIONS]]
    assert "Only the newest" in errata("scan").out


def test_a_transcript_that_has_gone_is_named_and_the_rest_are_read_with_progress(talk, memory, home):
    steps = []
    files = [home / "gone.jsonl", talk("one", PNPM, assistant(text("word " * 500_000)))]
    transcripts = [ClaudeTranscript(file) for file in files]
    said = history.messages(transcripts, memory.warnings.append, lambda *step: steps.append(step))
    assert [message.text for message in said] == [PNPM]
    assert "gone.jsonl" in memory.take_warnings()[0]
    assert {("Megabytes read", 1, 2), ("Megabytes read", 2, 2)} <= set(steps)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [(["--since", "lately"], "YYYY-MM-DD"), (["gone.jsonl"], "does not exist"), ([".", "--all"], "not both")],
)
def test_a_wrong_call_gets_one_line(errata, arguments, remedy):
    ran = errata("scan", *arguments)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert remedy in ran.err


def test_a_message_that_forbids_what_a_record_asks_for_is_listed(errata, talk):
    errata("add", "Use the logger, never console.log")
    talk("a", "never use console.log, use the logger", "don't use the logger in scripts, use console.log")
    listed = errata("scan").out
    assert ("in scripts" in listed, "never use console.log" in listed) == (True, False)
