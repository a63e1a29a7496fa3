import pytest

from errata.budget import Budget, OverBudget
from errata.shell import parser


def texts(script):
    return [command.text for command in parser.commands(script, Budget(10)) if command.words]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a 1 && b || c; d | e & f", ["a 1", "b", "c", "d", "e", "f"]),
        ("(cd x && a); { b; }", ["cd x", "a", "b"]),
        ("if ! a; then b; else c; fi", ["a", "b", "c"]),
        ("for x in $(a); do b; done; while c; do d; done", ["a", "b", "c", "d"]),
        ("case $x in a) b;; *) c;; esac", ["b", "c"]),
        ("f() { a; }", ["a"]),
        ("x=$(a); [[ -f $(b) ]]", ["a", "b"]),
        ("diff <(a) <(b)", ["diff <(a) <(b)", "a", "b"]),
        ("echo `a` `b`", ["echo $( a) $( b)", "a", "b"]),
        ("export A=1", ["export A=1"]),
        ("a\r\nb\r\n", ["a", "b"]),
        ("a\n\\npm i", ["a", "npm i"]),
        ("git push \\\n  --force", ["git push --force"]),
        ("np\\\nm i", ["npm i"]),
        ("# npm i, it's `b`\na # b", ["a"]),
        ("echo a#b ${#x} $((1 << 2)); b", ["echo a#b ${#x} $((1 << 2))", "b"]),
    ],
)
def test_commands_are_found_wherever_the_shell_would_run_them(script, expected):
    assert texts(script) == expected


@pytest.mark.parametrize(
    "script",
    [
        "A=1 B='x y' npm i",
        "sudo -u root -E npm i",
        "sudo -Eu root npm i",
        "env -i -u X A=1 npm i",
        "env -S 'npm i'",
        "time -p nohup nice -n 5 npm i",
        "time (npm i)",
        "timeout -s KILL 5m npm i",
        "command npm i",
        "exec npm i",
        "ls | xargs -0 -n 1 -I {} npm i",
        "/usr/local/bin/npm i",
        "npm.cmd i",
        "'npm' \"i\"",
        "n\\pm $'i'",
        "npm > log 2>&1 i",
        ">log npm i </dev/null",
        "npm i <<< yes",
        "sh -c 'npm i'",
        "bash -euo pipefail -lc \"cd x && sudo sh -c 'npm i'\"",
        "eval npm i",
        "echo 'npm i' | sh",
        "bash <<'EOF'\nnpm i\nEOF",
        "cat <<EOF | bash -s\nnpm i\nEOF",
        "find . -name package.json -execdir npm i \\;",
        "cat <<EOF; npm i\ntext\nEOF",
        "cat <<EOF > a | tee b && npm i\ntext\nEOF",
        "cat <<A <<-B\n1\nA\n\t2\n\tB\nnpm i",
        'cat <<EOF\n  it\'s "$(npm i)"\nEOF',
        "cat <<EOF\n`npm i`\nEOF",
        'echo "${x:-$(npm i)}"',
        'git commit -m "$(cat <<EOF\n$(npm i)\nEOF\n)"',
    ],
)
def test_wrappers_quotes_and_redirects_hide_nothing(script):
    assert "npm i" in texts(script)


@pytest.mark.parametrize(
    "script",
    [
        "command -v npm",
        "which npm",
        "echo '$(npm i)' '`npm i`'",
        'echo "\\$(npm i) \\`npm i\\`"',
        "echo 'a; npm i'",
        "cat <<'EOF'\nnpm i\n$(npm i)\nEOF",
        "cat <<\\EOF\n`npm i`\nEOF",
        "cat <<EOF\nnpm i\n\\$(npm i)\nEOF",
        "cat <<EOF\n EOF\nnpm i\nEOF",
        "cat <<EOF\nnever closed\nnpm i",
        "python3 - <<'EOF'\nnpm i\nEOF",
        "bash script.sh 'npm i'",
        "bash script.sh <<EOF\nnpm i\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDon't (1\n\nnpm i\nEOF\n)\"",
    ],
)
def test_text_that_is_not_run_is_no_command(script):
    assert not [text for text in texts(script) if text.startswith("npm")]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ('git commit -m "ban --no-verify"', "git commit -m ban␣--no-verify"),
        ('git commit -m "--no-verify is banned"', "git commit -m ␣--no-verify is banned"),
        ('git commit --message="a b" "--amend"', "git commit --message=a b --amend"),
        ('git commit -m "a\n\nb\n-c"', "git commit -m a  b␣-c"),
        (
            'git commit -m "$(cat <<\'EOF\'\nSay "hi" $x\n\nBye\nEOF\n)" -s',
            'git commit -m Say "hi" $x  Bye -s',
        ),
        ("env", "env"),
    ],
)
def test_a_word_stays_one_word(script, expected):
    assert texts(script) == [expected]


def test_a_chain_longer_than_the_stack_is_read_to_its_end():
    assert texts(" && ".join(["true"] * 3000 + ["npm i"]))[-1] == "npm i"


def test_a_script_that_nests_without_end_is_given_up():
    with pytest.raises(OverBudget):
        texts("eval " * 50 + "npm i")


def test_substitutions_that_double_the_work_at_each_level_are_given_up():
    with pytest.raises(OverBudget):
        list(parser.commands('sh -c "$(' * 40 + "ls" + ')"' * 40, Budget(0.2)))
