"""Rewrites a shell script into the part of the language that tree-sitter-bash parses well.

Its grammar loses commands around heredocs (`cat <<EOF; npm i`), in neighbouring backticks and after a line
that is continued. So heredocs are lifted out, backticks become `$(...)`, and continued lines are joined.
"""

import re
from dataclasses import dataclass

from errata.budget import Budget

# In their place, an input redirect from a file whose name no script holds.
HEREDOC, HERESTRING = "\ue000", "\ue001"

_OPENS_HEREDOC = r"""<<(?P<dash>-?)[ \t]*(?P<word>(?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\`])+)"""
_ARITHMETIC = r"\(\((?:[^()\n]|\([^()\n]{0,200}\)){0,200}\)\)"
_INERT = r"""\\[\s\S]|\$'(?:\\.|[^'\\])*+'|'[^']*'|(?<![^\s;&|(])#[^\n]*"""
_IN_CODE = re.compile(rf"""{_INERT}|\$?{_ARITHMETIC}|<<<[ \t]*|{_OPENS_HEREDOC}|["`()\n]""")
_IN_TEXT = re.compile(rf"""\\[\s\S]|\${_ARITHMETIC}|\$\(|["`]""")


@dataclass
class Heredoc:
    delimiter: str
    expands: bool
    strips_tabs: bool
    body: str = ""

    @property
    def text(self) -> str:
        """The body as the command gets it."""
        return re.sub(r"\\([$`\\])|\\\n", r"\1", self.body) if self.expands else self.body


def lift(script: str, heredocs: list[Heredoc], budget: Budget, *, as_text: bool = False) -> str:
    """The script, with its heredocs added to `heredocs`. With `as_text`, it is to go inside double quotes."""
    out: list[str] = []
    # The quotes and brackets that are open, innermost last.
    inside = ["text" if as_text else ""]
    waiting: list[Heredoc] = []
    position = 0
    while found := (_IN_TEXT if inside[-1] in ('"', "text") else _IN_CODE).search(script, position):
        budget.spend()
        out.append(script[position : found.start()])
        token, position = found[0], found.end()
        if token == "\\\n" or token[0] == "#":
            token = ""
        elif token == "\n":
            for heredoc in waiting:
                position = _take_body(script, position, heredoc)
            waiting = []
            if script.startswith("\\", position):
                # The grammar joins a line that starts like `\npm` to the one above.
                token = "\n "
        elif token.startswith("<<<"):
            token = f"<{HERESTRING}"
        elif token.startswith("<<"):
            word = found["word"]
            delimiter = re.sub(r"""["'\\]""", "", word)
            waiting.append(Heredoc(delimiter, delimiter == word, bool(found["dash"])))
            token = f"<{HEREDOC}{len(heredocs)}"
            heredocs.append(waiting[-1])
        elif token == '"' and inside[-1] == "text":
            token = '\\"'
        elif token == inside[-1] or (token, inside[-1]) == (")", "("):
            if inside.pop() == "`":
                token = ")"
        elif token in ('"', "`", "(", "$("):
            inside.append(token[-1])
            if token == "`":
                token = "$( "
        out.append(token)
    return "".join([*out, script[position:]])


def _take_body(script: str, start: int, heredoc: Heredoc) -> int:
    """Fill in the heredoc's body, and return where the script goes on."""
    tabs = r"\t*" if heredoc.strips_tabs else ""
    last_line = re.compile(rf"^{tabs}{re.escape(heredoc.delimiter)}(?:\r?$\n?|(?=\)))", re.MULTILINE)
    end = last_line.search(script, start)
    body = script[start : end.start() if end else None]
    heredoc.body = re.sub(r"(?m)^\t+", "", body) if heredoc.strips_tabs else body
    return end.end() if end else len(script)
