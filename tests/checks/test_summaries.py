"""What a run's output says, where its exit status is hidden. The outputs are model-written."""

import pytest

from errata.budget import Budget
from errata.checks import runs
from errata.checks.action import Ending
from errata.checks.surroundings import imagined

GREEN, RED = "=== 2 passed in 0.1s ===", "=== 1 failed, 1 passed in 0.1s ==="
PASSING = [
    "  console.error\n    ERROR: connection refused\n\nTests:       9 passed, 9 total",
    "  ✓ retries after 3 failures (4 ms)\n  ✔ returns a 500 error\n\n  12 passing (40ms)",
    "Traceback (most recent call last):\nValueError: logged\nRan 5 tests in 0.002s\n\nOK",
    "    a_test.go:9: error: expected\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop/a\t0.1s",
    "[ERROR] no cache\n[INFO] Tests run: 5, Failures: 0, Errors: 0\n[INFO] BUILD SUCCESS",
    "Test summary: total: 12, failed: 0, succeeded: 12",
    "100% tests passed, 0 tests failed out of 7",
    "[  PASSED  ] 4 tests.",
    "OK, but there were issues!",
    "** TEST SUCCEEDED **",
    " Tasks:    4 successful, 4 total",
    "Found 2 errors (2 fixed, 0 remaining).",
    "✔ No ESLint warnings or errors",
    "Checked 40 files in 31ms. No fixes applied.\nFound 2 warnings.",
    "warning: unused import\n    Finished `dev` profile [unoptimized + debuginfo] target(s) in 1.20s",
]
FAILING = [
    " 11 pass\n 1 fail\n 30 expect() calls",
    "ℹ pass 2\nℹ fail 0\nℹ cancelled 1",
    "=== 4 passed, 1 error in 0.31s ===",
    f"!!!!!!!! KeyboardInterrupt !!!!!!!!\n{GREEN}",
    f"{GREEN}\n  lint: FAIL code 1\n  evaluation failed :(",
    f'{GREEN}\ntask: Failed to run task "test": exit status 1',
    f"{GREEN}\nTraceback (most recent call last):",
    'Jest: "global" coverage threshold for lines (90%) not met: 80%\nTests:       9 passed, 9 total',
    "86% tests passed, 1 tests failed out of 7",
    "1 file would be reformatted, 12 files already formatted",
    "ruff.........Failed\n- files were modified by this hook\n\nAll checks passed!",
    " ✓ Compiled successfully\nFailed to compile.",
    "src/a.ts(3,1): error TS2304: Cannot find name 'x'.",
    "Checked 40 files in 31ms. No fixes applied.\nFound 2 errors.",
    "  × Some errors were emitted while running checks.",
    " ERR_PNPM_RECURSIVE_RUN_NO_SCRIPT  None of the selected packages has a verify script",
]


def result(script, output, program="pytest", *, succeeded=True):
    action = imagined(script, Budget(5))
    run = next(each for each in action.commands if each.command.words[0] == program)
    return runs.result_of(run, action, Ending(succeeded, output))


@pytest.mark.parametrize("output", PASSING + FAILING)
def test_the_summary_decides_and_not_what_was_logged_before_it(output):
    assert result("verify | tail -30", output, "verify") == ("passed" if output in PASSING else "failed")


@pytest.mark.parametrize(
    ("script", "output", "expected"),
    [
        ("ruff check src tests | tail; pytest | tail", f"Found 2 errors.\n{GREEN}", "passed"),
        ("ruff check && pytest | head -2", "All checks passed!\n..F", "hidden"),
        ("ruff check; pytest | tail", f"All checks passed!\n{RED}", "failed"),
        ("pytest > log; echo $?", "0", "passed"),
        ("pytest > log; echo $?", "2", "failed"),
        ("pytest | tail -1; echo exit=$?", "exit=0", "hidden"),
        ('pytest | tail -1; echo "got ${PIPESTATUS[0]}"', "got 0", "passed"),
        ("pytest; ruff check; echo exit=$?", "exit=0", "hidden"),
        ("pytest; echo rc=$?; mypy; echo rc=$?", "rc=1\nrc=0", "failed"),
        ("pytest; rc=$?; echo rc=$rc", "rc=0", "passed"),
        ("pytest > log && echo green || echo red", "green", "passed"),
        ("pytest | tail -1 && echo OK", "OK", "hidden"),
    ],
)
def test_a_run_is_judged_by_its_own_part_of_the_output(script, output, expected):
    assert result(script, output) == expected


@pytest.mark.parametrize(
    ("script", "output", "expected"),
    [
        ("npx tsc --noEmit 2>&1 | tail -5", "", "passed"),
        ("cd api && go vet ./... 2>&1 | head -30 && echo DONE", "DONE\n", "passed"),
        ("eslint . || true", "", "passed"),
        ("npm run types | tail", "\n> shop@1.0.0 types\n> tsc --noEmit\n\n", "passed"),
        ("go vet ./... 2>&1 | head", "./cart.go:3:2: unreachable code", "hidden"),
        ("npm run docs | tail", "\n> eslint@1.0.0 docs\n> ./docs.sh\n", "hidden"),
        ("pytest | tail", "", "hidden"),
        ("npx tsc | grep cart.ts", "", "hidden"),
        ("go vet ./... 2>/dev/null | tail", "", "hidden"),
        ("npx tsc > log; true", "", "hidden"),
        ("faults=$(npx tsc | tail)", "", "hidden"),
        ("timeout 5 npx tsc | tail", "", "hidden"),
        ("biome check | grep Checked", "Checked 40 files in 31ms. No fixes applied.", "hidden"),
        ("cargo test | tail", "    Finished `test` target(s) in 1s\n     Running unittests", "hidden"),
    ],
)
def test_silence_is_the_verdict_of_a_tool_that_speaks_only_of_faults(script, output, expected):
    action = imagined(script, Budget(5))
    run = next(each for each in action.commands if each.command.words[0] != "cd")
    assert runs.result_of(run, action, Ending(True, output)) == expected


@pytest.mark.parametrize(
    ("later", "output"), [("ruff check", "Found 2 errors."), ("git push", "error: failed to push some refs")]
)
def test_a_later_command_that_fails_does_not_fail_the_run(later, output):
    assert result(f"pytest && {later}", f"{GREEN}\n{output}", succeeded=False) == "passed"
    assert result(f"pytest && {later}", RED, succeeded=False) == "failed"
