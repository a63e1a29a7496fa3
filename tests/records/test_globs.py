import pytest

from errata.records import globs
from errata.records.globs import matches, narrowness


@pytest.mark.parametrize(
    ("globs", "hit", "miss"),
    [
        (["*.ts"], "a/.b/c.ts", "a/c.tsx"),
        (["src/**/*.ts"], "src/b.ts", "web/src/b.ts"),
        (["*.{ts,tsx}"], "a/b.tsx", "a/b.js"),
        (["{src,lib}/*.py"], "lib/a.py", "lib/a/b.py"),
        (["tests/"], "a/tests/b/c.py", "a/tests"),
        (["tests"], "a/tests/b.py", "a/contests/b.py"),
        (["test*"], "a/tests/b.py", "a/b.py"),
        (["src/*"], "src/a.py", "src/a/b.py"),
        (["/internal/**"], "internal/a/b.go", "x/internal/b.go"),
        (["./Makefile"], "Makefile", "a/Makefile"),
        (["src\\api\\*.cs"], "src/api/a.cs", "src/a.cs"),
        (["*.go", "!*_test.go"], "a/b.go", "a/b_test.go"),
        (["!vendor/", "*.go"], "a.go", "vendor/a.go"),
        (["!vendor/**"], "a.go", "vendor/a.go"),
        (["./", "!", "!*.md"], "a/b.go", "a.md"),
        (["app/[id]/"], "app/[id]/page.tsx", "app/x/page.tsx"),
        ([r"app/\[id\]/*.tsx"], "app/[id]/page.tsx", "app/[id]/page.ts"),
        (["app/(shop)/[[...slug]]/**"], "app/(shop)/[[...slug]]/a.ts", "app/shop/a.ts"),
        (["*.[jt]s"], "a.js", "a.cs"),
        (["café/"], "cafe\u0301/a", "cafe/a"),
        (["{*.a,*.b,*.c,*.d,*.e,*.f,*.g,*.h}"], "x.h", "x.i"),
    ],
)
def test_globs_mean_what_they_do_in_gitignore(globs, hit, miss):
    assert matches(globs, hit)
    assert not matches(globs, miss)


def test_no_globs_match_nothing():
    assert not matches([], "a.py")


@pytest.mark.parametrize(
    ("glob", "path"), [("{a,b}" * 30, "a" * 30), ("*a" * 8, "a" * 8), ("?" * 1001, "a" * 1001), ("[z-a", "z")]
)
def test_a_glob_that_is_broken_or_past_a_limit_matches_only_itself(glob, path):
    assert not matches([glob], path)
    assert matches([glob], glob)


def test_the_glob_that_spells_out_more_is_narrower():
    globs = ["**", "*.sql", "db/migrations/*.sql"]
    assert [narrowness([glob], "db/migrations/1.sql") for glob in globs] == [0, 4, 16]
    assert narrowness(globs, "db/migrations/1.sql") == 16


@pytest.mark.parametrize(
    "glob",
    ["*.ts", "*.{go,ts}", "src/", "s*c/**", "app/[id]/", "ma?n.ts", "*_test.go", "!*.ts", "lib/**", "src\\a"],
)
def test_an_index_of_files_agrees_with_trying_each(glob):
    for path in ("src/a/main.ts", "app/[id]/page.tsx", "x_test.go", "README"):
        assert globs.FileIndex([path]).any_match([glob]) == globs.matches([glob], path)
