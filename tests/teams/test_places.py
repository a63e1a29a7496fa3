"""Each place has its records, through the hook and through `errata check`, wherever the client started."""

import json

import pytest

from errata import Record
from tests.conftest import git, write
from tests.teams.conftest import add_submodule, commit, forbid, repository, rule, run

NO_TODO = {"target": "edit", "forbid": "TODO", "paths": ["src/**"]}


@pytest.fixture
def judged(errata, monkeypatch):
    """Which of the programs are forbidden in a folder. The hook and the command must agree."""

    def forbidden(agent, folder, *programs):
        monkeypatch.chdir(folder)
        by_hook = [name for name in programs if run(agent, name, folder).permission == "deny"]
        assert by_hook == [name for name in programs if errata("check", "--command", name).code == 1]
        return by_hook

    return forbidden


@pytest.fixture
def web(project):
    forbid(project / ".errata", "npm")
    forbid(project / "packages/web/.errata", "jest")
    rule(project / "packages/web/.errata", "no-todo", NO_TODO)
    write(project / "packages/api/src/a.ts", "")
    return project / "packages/web"


def test_a_package_has_its_own_checks_besides_those_of_the_root(project, web, agent, judged):
    assert judged(agent, web, "npm", "jest") == ["npm", "jest"]
    assert judged(agent, project, "npm", "jest") == ["npm"]
    assert judged(agent, project / "packages/api", "npm", "jest") == ["npm"]


def test_a_command_that_enters_a_package_meets_its_checks(project, web, agent):
    assert run(agent, "cd packages/web && jest", project).permission == "deny"
    assert run(agent, "cd .. && jest", web).permission is None


@pytest.mark.parametrize(
    ("path", "is_breach"),
    [("packages/web/src/a.ts", True), ("src/a.ts", False), ("packages/api/src/a.ts", False)],
)
def test_a_packages_paths_start_in_the_package(project, web, agent, errata, path, is_breach):
    answer = agent.before("Write", file_path=str(project / path), content="TODO")
    assert (answer.permission == "deny") is is_breach
    write(project / path, "TODO\n")
    assert errata("check").code == int(is_breach)


def test_a_packages_records_come_with_its_files_alone(project, agent):
    write(project / "web/.errata/rules/css.md", "---\npaths: src/*.css\n---\nUse the design tokens")
    write(project / "web/.errata/rules/hooks.md", "---\nalways: true\n---\nNo class components")
    assert "No class" not in agent.prompt("restyle it with design tokens, no class components").context
    assert agent.before("Read", file_path=str(project / "src/a.css")) == {}
    context = agent.before("Read", file_path=str(project / "web/src/a.css")).context
    assert "[css]" in context and "[hooks]" in context


def test_a_save_in_a_package_goes_there_but_not_when_the_agent_only_strayed_in(
    project, web, agent, errata, monkeypatch
):
    general = {"title": "Name every index"}
    agent.hook("PreToolUse", cwd=str(web), tool_name="mcp__errata__add_rule", tool_input=general)
    assert "] .errata/rules/name-every-index" in agent.call("add_rule", **general)
    monkeypatch.chdir(web)
    assert "It applies in packages/web alone" in errata("add", "Use tokens").out
    assert len(list(web.glob(".errata/rules/use-tokens-*.md"))) == 1


def test_a_packages_record_goes_back_to_its_package(project, web, errata):
    assert errata("forget", "no-jest").code == errata("restore", "no-jest").code == 0
    assert (web / ".errata/rules/no-jest.md").exists()


def test_a_process_for_each_event_tells_of_a_packages_check_only_when_it_is_gone(project, web, errata):
    def told(folder):
        event = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(folder)}
        event |= {"tool_name": "Bash", "tool_input": {"command": "ls"}}
        return errata("hook", stdin=json.dumps(event)).json.get("systemMessage", "")

    assert [told(web), told(project), told(web), told(project)] == [""] * 4
    (web / ".errata").rename(web / "aside")
    assert "no longer enforces [no-jest] no-jest (its file is gone)" in told(project)
    (web / "aside").rename(web / ".errata")
    assert "again enforces [no-jest]" in told(project)


def test_the_rules_of_a_repository_below_are_no_news_to_the_start_folder(home, open_memory, connect):
    forbid(repository(home / "code/shop") / ".errata", "npm")
    commit(home / "code/shop")
    agent = connect(open_memory(start=home / "code"))
    assert run(agent, "ls", home / "code").notice == ""
    assert run(agent, "cd shop && ls", home / "code").notice == ""


def test_a_glob_typed_in_a_subfolder_gets_the_one_that_would_match(project, errata, monkeypatch):
    monkeypatch.chdir(write(project / "packages/api/src/a.ts", "").parents[1])
    assert "`packages/api/src/**` would." in errata("add", "No any", "--path", "src/**").out
    assert "Warning" not in errata("add", "No enums", "--path", "*.ts").out


def test_a_glob_that_does_not_start_at_its_package_is_warned_of(project, errata, monkeypatch):
    write(project / "web/a.ts", "")
    forbid(project / "api/.errata", "npm")
    monkeypatch.chdir(write(project / "api/src/a.ts", "").parents[1])
    assert "`src/**` would." in errata("add", "No any", "--path", "api/src/**").out
    assert "leads out of the package" in errata("add", "No enums", "--path", "../web/**").out
    assert "Warning" not in errata("add", "No classes", "--path", "src/**").out


@pytest.mark.parametrize("header", ["", "alway: true\n"])
def test_doctor_reads_each_repository_of_a_folder_of_them(home, errata, monkeypatch, header):
    forbid(repository(home / "code/acme/shop") / ".errata", "npm", header=header)
    monkeypatch.chdir(home / "code")
    ran = errata("doctor")
    assert ("Every file reads." in ran.out, ran.code) == ((False, 1) if header else (True, 0))
    assert ("acme/shop/.errata/rules/no-npm.md:2" in ran.out) == bool(header)


def test_each_repository_below_the_start_folder_has_its_own(home, open_memory, connect, judged):
    api, shop = repository(home / "code/api"), repository(home / "code/shop")
    forbid(api / ".errata", "pip")
    forbid(shop / ".errata", "npm")
    rule(shop / ".errata", "no-todo", NO_TODO)
    agent = connect(open_memory(start=home / "code"))
    assert judged(agent, api, "pip", "npm") == ["pip"]
    assert judged(agent, shop, "pip", "npm") == ["npm"]
    assert run(agent, "npm", home / "code").permission is None
    assert run(agent, "cd shop && npm", home / "code").permission == "deny"
    event = {"tool_name": "Write", "tool_input": {"file_path": str(shop / "src/a.ts"), "content": "TODO"}}
    assert agent.hook("PreToolUse", cwd=str(home / "code"), **event).permission == "deny"


def test_a_cloned_repository_reaches_nothing_outside_its_folder(project, home, agent, memory):
    forbid(project / ".errata", "npm")
    clone = repository(project / "vendor/lib")
    rule(clone / ".errata", "all", {"target": "path", "forbid": ".", "paths": ["../../**", "**"]})
    forbid(clone / ".errata", "git", header="supersedes: no-npm\n")
    write(home / "secret/rules/key.md", "The key is in the drawer")
    (clone / "docs").mkdir()
    (clone / "docs/.errata").symlink_to(home / "secret", target_is_directory=True)
    assert run(agent, "git status", clone / "docs").permission == "deny"
    assert run(agent, "npm i", clone).permission == "deny"
    assert run(agent, "cd vendor/lib; cd ../..; git status", project).permission is None
    assert agent.before("Write", file_path=str(project / "a.ts"), content="").permission is None
    assert memory.at(clone / "docs").search("drawer") == []


@pytest.mark.parametrize("start", [".", "vendor/lib"])
def test_a_submodule_has_its_own_and_its_parents(project, tmp_path, open_memory, connect, judged, start):
    forbid(repository(tmp_path / "lib") / ".errata", "cargo")
    commit(tmp_path / "lib")
    forbid(project / ".errata", "npm")
    rule(project / ".errata", "no-todo", NO_TODO | {"paths": ["vendor/**"]})
    add_submodule(project, tmp_path / "lib", "vendor/lib")
    agent = connect(open_memory(start=project / start))
    assert judged(agent, project / "vendor/lib", "cargo", "npm") == ["cargo", "npm"]
    assert (
        agent.before("Write", file_path=str(project / "vendor/lib/a.rs"), content="TODO").permission == "deny"
    )
    assert judged(agent, project, "cargo", "npm") == ["npm"]


@pytest.fixture
def shared_rules(tmp_path):
    folder = repository(tmp_path / "shared")
    forbid(folder, "npm")
    write(folder / "lessons/slow.md", "The first build is slow")
    for name in ("README.md", "LICENSE", "CONTRIBUTING.md"):
        write(folder / name, "About this repository")
    commit(folder)
    return folder


@pytest.mark.parametrize("path", [".errata", ".errata/acme", ".errata/rules/acme"])
def test_a_submodule_shares_one_set_of_rules(project, shared_rules, agent, memory, errata, judged, path):
    add_submodule(project, shared_rules, path)
    assert judged(agent, project, "npm") == judged(agent, project / path, "npm") == ["npm"]
    assert sorted((record.kind, record.id) for record in memory.search()) == [
        ("lesson", "slow"),
        ("rule", "no-npm"),
    ]
    assert errata("doctor").code == 0


def test_a_submodule_of_bare_rules_is_read_too(project, tmp_path, memory):
    write(repository(tmp_path / "bare") / "tone.md", "Be brief")
    write(tmp_path / "bare/LICENSE", "MIT")
    commit(tmp_path / "bare")
    add_submodule(project, tmp_path / "bare", ".errata/rules/acme")
    assert ([record.id for record in memory.search()], memory.snapshot().problems) == (["tone"], [])


@pytest.mark.parametrize("path", [".errata", ".errata/rules/acme"])
def test_doctor_names_a_submodule_that_was_not_cloned(
    project, shared_rules, tmp_path, errata, monkeypatch, path
):
    add_submodule(project, shared_rules, path)
    git(tmp_path, "clone", "--quiet", str(project), "flat")
    monkeypatch.chdir(tmp_path / "flat")
    ran = errata("doctor")
    assert (ran.code, f"{path}:1: not loaded: this submodule is empty" in ran.out) == (1, True)


def test_doctor_names_a_sparse_checkout_and_the_session_hears_of_it(project, agent, errata):
    forbid(project / ".errata", "npm")
    write(project / "src/a.ts", "")
    commit(project)
    assert run(agent, "npm", project).permission == "deny"
    git(project, "sparse-checkout", "set", "src")
    assert "no longer enforces [no-npm]" in run(agent, "npm", project).notice
    assert ".errata:1: not loaded: the sparse checkout leaves it out" in errata("doctor").out


def test_a_worktree_has_its_own_and_what_the_main_checkout_has_added_since(project, tmp_path, agent, judged):
    forbid(project / ".errata", "kept")
    forbid(project / ".errata", "dropped")
    commit(project)
    linked = tmp_path.resolve() / "linked"
    git(project, "worktree", "add", "--quiet", str(linked))
    (linked / ".errata/rules/no-dropped.md").unlink()
    forbid(linked / ".errata", "own")
    forbid(project / ".errata", "committed")
    commit(project)
    forbid(project / ".errata", "unpushed")
    programs = ("kept", "dropped", "own", "committed", "unpushed")
    assert judged(agent, linked, *programs) == ["kept", "own", "committed", "unpushed"]
    assert judged(agent, project, *programs) == ["kept", "dropped", "committed", "unpushed"]


def test_a_worktree_inside_the_main_checkout_reads_each_record_once(project, memory, agent):
    memory.save(Record("rule", "Use pnpm"))
    commit(project)
    git(project, "worktree", "add", "--quiet", ".claude/worktrees/fix")
    memory.save(Record("rule", "Use tabs", paths=("src/**",)))
    linked = memory.at(project / ".claude/worktrees/fix")
    assert sorted(record.title for record in linked.search()) == ["Use pnpm", "Use tabs"]
    assert "Use tabs" in agent.before("Read", file_path=str(linked.project.root / "src/a.ts")).context
    memory.catch_up()
    assert (len(memory.snapshot().all), memory.snapshot().problems) == (2, [])


@pytest.mark.parametrize("path", ["../fix", ".worktrees/fix"])
def test_a_command_that_enters_a_worktree_is_judged_by_its_rules(project, agent, errata, path):
    forbid(project / ".errata", "npm")
    commit(project)
    git(project, "worktree", "add", "--quiet", path)
    forbid(project / path / ".errata", "yarn")
    (project / path / ".errata/rules/no-npm.md").unlink()
    assert run(agent, f"cd {path} && yarn", project).permission == "deny"
    assert errata("check", "--command", f"cd {path} && yarn").code == 1
    assert run(agent, f"cd {path} && make && cd .errata && yarn", project).permission == "deny"
    assert run(agent, f"cd {path} && npm i", project).permission is None
    assert run(agent, f"npm i; cd {path} && make", project).permission == "deny"
    own_rule = (project / ".errata/rules/no-npm.md").as_posix()
    assert run(agent, f"cd {path} && rm {own_rule}", project).permission == "ask"
    git(project, "worktree", "remove", "--force", path)
    assert run(agent, "ls", project).notice == ""


def test_a_command_that_enters_a_repository_below_meets_the_users_own_choices(home, open_memory, connect):
    shop = open_memory(start=repository(home / "code/shop"))
    for program in ("npm", "git"):
        forbid(shop.project.folder, program)
    shop.mute("no-npm")
    forbid(shop.project.private_folder, "vim")
    agent = connect(open_memory(start=home / "code"))
    commands = ("cd shop && npm i", "cd shop && vim", "git -C shop push", "git push")
    assert [run(agent, each, home / "code").permission for each in commands] == [None, "deny", "deny", None]


@pytest.mark.parametrize("start", ["code", "code/shop"])
def test_a_rule_is_lifted_from_outside_the_place_where_it_held(home, errata, monkeypatch, start):
    web = repository(home / "code/shop") / "web"
    forbid(web / ".errata", "jest")
    monkeypatch.chdir(home / start)

    def send(name, **fields):
        event = {"hook_event_name": name, "session_id": "one", "cwd": str(home / start), **fields}
        return errata("hook", stdin=json.dumps(event)).out

    call = {"tool_name": "Bash", "tool_input": {"command": f"cd {web.as_posix()} && jest"}}
    assert '"deny"' in send("PreToolUse", **call)
    assert "lifted the checks of [no-jest]" in send("UserPromptSubmit", prompt="/errata:allow no-jest")
    assert '"deny"' not in send("PreToolUse", **call)


def test_a_submodule_has_the_users_own_choices_for_its_parent(project, tmp_path, memory, agent):
    commit(repository(tmp_path / "lib"))
    forbid(project / ".errata", "npm")
    add_submodule(project, tmp_path / "lib", "lib")
    memory.mute("no-npm")
    forbid(memory.project.private_folder, "vim")
    assert [run(agent, name, project / "lib").permission for name in ("npm", "vim")] == [None, "deny"]
    inside = memory.at(project / "lib")
    inside.unmute("no-npm")
    assert run(agent, "npm", project).permission == "deny"
    assert inside.share("no-vim").file == str(project / ".errata/rules/no-vim.md")


@pytest.mark.parametrize(("option", "fault"), [("--no-recurse-submodules", "empty"), ("--sparse", "sparse")])
def test_the_first_event_names_the_rules_that_a_clone_left_out(
    project, shared_rules, tmp_path, open_memory, connect, option, fault
):
    forbid(project / ".errata", "yarn")
    if fault == "empty":
        add_submodule(project, shared_rules, ".errata/team")
    commit(project)
    git(tmp_path, "clone", "--quiet", option, str(project), "code/clone")
    agent = connect(open_memory(start=tmp_path / "code"))
    assert fault in run(agent, "ls", tmp_path / "code/clone").notice
    assert run(agent, "ls", tmp_path / "code/clone").notice == ""


def test_the_main_checkouts_record_goes_back_there(project, tmp_path, errata, monkeypatch):
    commit(project)
    git(project, "worktree", "add", "--quiet", "../fix")
    file = forbid(project / ".errata", "npm")
    monkeypatch.chdir(tmp_path / "fix")
    assert "in the main checkout" in errata("forget", "no-npm").out
    assert errata("restore", "no-npm").code == 0
    assert file.exists() and not (tmp_path / "fix/.errata").exists()


def test_work_in_a_repository_outside_the_start_folder_is_told_once(project, tmp_path, agent):
    beside, bare = repository(tmp_path / "api"), repository(tmp_path / "notes")
    forbid(beside / ".errata", "npm")
    assert agent.before("Read", file_path=str(beside / "a.ts")) == run(agent, "npm", bare) == {}
    first, second = run(agent, "npm", beside), agent.before("Write", file_path=str(beside / "a"), content="")
    assert (first.permission, second) == (None, {})
    assert f"does not apply the records in {beside / '.errata'}," in first.notice


@pytest.mark.parametrize("command", ["cd ../api && npm i", "git -C ../api push", "cd link && npm i"])
def test_a_repository_outside_that_is_reached_by_a_command_or_a_link_is_told_of(
    project, tmp_path, agent, command
):
    beside = repository(tmp_path / "api")
    forbid(beside / ".errata", "npm")
    (project / "link").symlink_to(beside, target_is_directory=True)
    assert "does not apply the records" in run(agent, command, project).notice
    write_through_link = {"tool_name": "Write", "tool_input": {"file_path": "link/a", "content": ""}}
    assert (
        "does not apply the records"
        in agent.hook("PreToolUse", session_id="two", **write_through_link).notice
    )
