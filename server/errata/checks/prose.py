"""The prose of a reply, without its code."""

import re
from functools import lru_cache

_MOST = 200_000
_INLINE_CODE = re.compile(r"(?s)(?<!`)(`{1,5})(?!`)(?:(?!\n\n).){1,2000}?(?<!`)\1(?!`)")


@lru_cache(maxsize=1)
def prose(reply: str) -> str:
    from markdown_it import MarkdownIt

    lines = reply[-_MOST:].replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for token in MarkdownIt("commonmark").disable(["inline", "text_join"]).parse("\n".join(lines)):
        if token.type in ("fence", "code_block") and token.map:
            start, stop = token.map
            lines[start:stop] = [""] * (stop - start)
    return without_inline_code("\n".join(lines))


def without_inline_code(text: str) -> str:
    return _INLINE_CODE.sub(" ", text)
