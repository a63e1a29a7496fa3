"""The languages that ast-grep can parse, and the files that are written in each."""

import re

from errata.errors import ErrataError
from errata.records.display import excerpt

# Each grammar, with the endings of its files.
_ENDINGS = {
    "bash": (".sh", ".bash"),
    "c": (".c", ".h"),
    "cpp": (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".h"),
    "csharp": (".cs",),
    "css": (".css",),
    "dart": (".dart",),
    "elixir": (".ex", ".exs"),
    "go": (".go",),
    "haskell": (".hs",),
    "hcl": (".tf", ".tfvars", ".hcl"),
    "html": (".html", ".htm"),
    "java": (".java",),
    "javascript": (".js", ".jsx", ".mjs", ".cjs"),
    "json": (".json",),
    "kotlin": (".kt", ".kts"),
    "lua": (".lua",),
    "markdown": (".md", ".markdown"),
    "nix": (".nix",),
    "php": (".php",),
    "python": (".py", ".pyi"),
    "ruby": (".rb", ".rake", ".gemspec"),
    "rust": (".rs",),
    "scala": (".scala", ".sc"),
    "solidity": (".sol",),
    "swift": (".swift",),
    "tsx": (".tsx",),
    "typescript": (".ts", ".mts", ".cts"),
    "yaml": (".yaml", ".yml"),
    "zig": (".zig",),
}
# `.tsx` is TypeScript to its users, and another grammar to the parser.
_GRAMMARS = {language: (language,) for language in _ENDINGS} | {"typescript": ("typescript", "tsx")}
_OTHER_NAMES = {"c++": "cpp", "c#": "csharp", "golang": "go", "shell": "bash", "terraform": "hcl"}
# Where a call cannot stand alone, the parser takes it for something else, such as a declaration.
_FUNCTIONS = {
    "c": "void f() { %s; }",
    "cpp": "void f() { %s; }",
    "dart": "void f() { %s; }",
    "go": "func f() { %s }",
    "solidity": "contract C { function f() public { %s; } }",
}
_CALL = re.compile(r"([\w$.:>-]+\(.*\));?")


def named(name: str) -> str:
    """The language, given by a name or by the ending of its files."""
    name = name.strip().lower()
    name = _OTHER_NAMES.get(name, name)
    if name in _ENDINGS:
        return name
    for language, endings in _ENDINGS.items():
        if f".{name}" in endings:
            return language
    wrong = (
        f"ast-grep does not know `{excerpt(name, 40)}`, so use an `edit` check" if name else "it needs one"
    )
    raise ErrataError(f"`language`: {wrong}. The languages are {', '.join(_ENDINGS)}")


def grammar(language: str, path: str) -> str:
    """Empty for a file in another language."""
    for each in _GRAMMARS[language]:
        if path.lower().endswith(_ENDINGS[each]):
            return each
    return ""


def in_a_function(language: str, code: str) -> str:
    """A bare call, with the code that the language needs around it. Empty for anything else."""
    call = _CALL.fullmatch(code.strip())
    return _FUNCTIONS[language] % call[1] if call and language in _FUNCTIONS else ""


def example_files(language: str) -> list[str]:
    """One name for each of its grammars."""
    return [f"example{_ENDINGS[each][0]}" for each in _GRAMMARS[language]]
