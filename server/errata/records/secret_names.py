"""Secrets that have no shape of their own, found by a name such as `DB_PASS` and judged by their value."""

import re
import string
from collections.abc import Iterator
from enum import Enum, auto

from errata.records.secret_values import is_chosen, is_random, stands_in

Span = tuple[int, int]

_IN_OTHER_LANGUAGES = "kennwort|contraseña|senha|[Пп]ароль|비밀번호|비번|암호|密码|パスワード"
_HINT = re.compile(
    rf"pass|pw|secret|token|key|auth|cred|salt|pepper|sig|sess|sid|cookie|login|jwt|pat\b|psk|otp|recovery|토큰|키|密钥"
    rf"|securestring|{_IN_OTHER_LANGUAGES}"
)
# Unlike `lower`, this leaves each character in its place.
_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_LONGEST_NAME = 60
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_REST_OF_NAME = re.compile(r"\w{0,60}(?:[.-]\w{1,30}){0,4}", re.ASCII)
_WORD = re.compile(r"[A-Z]?[a-zñ]+|[A-Z]+(?![a-z])|[^\x00-\x7f]+")

_PASSWORD_WORD = re.compile(
    r"\w*pass(?:w(?:or)?d|wort|phrase|code)|(?:db|ssh|store|key|require)?pass|passe|\w*pwd|(?:bind|root)?pw|psk"
    rf"|{_IN_OTHER_LANGUAGES}"
)
_SECRET_WORD = re.compile(
    r"\w*secret|securestring|(?:api|access|secret|private|account|master|signing|encryption)key"
)
_TOKEN_WORD = re.compile(
    r"\w*token|secrets|credentials?|creds|auth|login|pat|jwt|t?otp|recovery|토큰|키|密钥"
)
_KEY_WORD = re.compile(r"\w*(?:app|auth|license)key|keys?|salt|pepper|sig|signature|sid|cookie")
# With these, a name is about a secret, or about a key that is none.
_HARMLESS_BEFORE = re.compile(
    r"existing|public|publishable|pub|primary|foreign|cache|idempotency|sort|partition|gpg|object|page|function"
)
_HARMLESS_LAST = re.compile(
    r"name|ref|file|path|dir|ur[il]|ids?|hash|sha|digest|fingerprint|header|field|label|type|policy|algorithm"
    r"|pattern|regex|length|address|version"
)

_ASSIGNMENT = re.compile(
    r"""[\\"'`*\]]{0,3}(?:: ?(?:str|string)(?= ?=))?"""
    r"""(?: {0,20}(?P<sign>=>|[:?]?=(?!=)|[:：>는은]|(?<= )\|)| (?:is|to):?| )[ \t]{0,20}(?:\*\*? )?"""
    r"""(?:\\?(?P<quote>["'])(?P<quoted>(?:(?!(?P=quote)).){1,2000}?)\\?(?P=quote)"""
    r"""|(?:`|\*\*|“)?(?P<bare>[!#-&(-_a-~]{4,100}))"""
)
_END_OF_BARE = re.compile(r"[&;,][\w ]{2,30}=|</|[.,;:)\]}]*(?:\*\*)?[.,;:)]*$")
_JUDGED = 100
_REST_OF_VALUE = re.compile(r"[\w+/=.~%-]+", re.ASCII)
_NEARBY = 80
_CANDIDATE = re.compile(r"[\w!#$%&*+./?@^~-]{12,100}={0,2}", re.ASCII)
_SHORT_ID = re.compile(r"\d+|[\da-f]{1,15}")
_CHANGE_OF_SUBJECT = re.compile(
    r"(?i)[.;] |\n\s*\n|://|(?<![a-z])(?:commit|sha\d*|hash\w*|digest|id|uuid|rev\w*|version|fingerprint|public|ssh-\w+"
    r"|git|in|from|see|at|by|since)(?![a-z])"
)


class _Name(Enum):
    """What a name says that its value is."""

    PASSWORD = auto()
    """People choose these, so it may be a word."""
    SECRET = auto()
    TOKEN = auto()
    """Colours and parsers have tokens too, so the value has to look random."""
    KEY = auto()
    """So common a word that the value also has to follow it at once."""


def named_secrets(text: str) -> Iterator[Span]:
    end = 0
    for hint in _HINT.finditer(text.translate(_LOWER_CASE)):
        if hint.start() < end:
            continue
        before = text[max(hint.start() - _LONGEST_NAME, 0) : hint.start()]
        outside = before.rstrip(_NAME_CHARACTERS)
        end = hint.end()
        if rest := _REST_OF_NAME.match(text, end):
            end = rest.end()
        name = before[len(outside) :] + text[hint.start() : end]
        kind = _kind_of(name, outside)
        if kind is None:
            continue
        span = _assigned(text, end, name, kind)
        if span is None and kind is not _Name.KEY:
            span = _nearby(text, end)
        if span:
            end = _end_of_run(text, span)
            yield span[0], end


def _end_of_run(text: str, span: Span) -> int:
    """A long value is judged by its start, and masked to its end."""
    if span[1] - span[0] >= _JUDGED - 2 and (rest := _REST_OF_VALUE.match(text, span[1])):
        return rest.end()
    return span[1]


def _kind_of(name: str, before: str) -> _Name | None:
    words = [word.lower() for word in _WORD.findall(name)]
    # Elsewhere, a session's id is mostly a line of a log.
    if "sess" in name.lower() and "cookie" in before.lower():
        return _Name.KEY
    if not words or (_HARMLESS_LAST.fullmatch(words[-1])):
        return None
    if _PASSWORD_WORD.fullmatch(words[-1]):
        return _Name.PASSWORD
    # In prose, a name is two words: `API key`, `public key`.
    if len(words) == 1 and before.endswith(" "):
        previous = [word.lower() for word in _WORD.findall(before)[-1:]]
    else:
        previous = []
    if any(map(_HARMLESS_BEFORE.fullmatch, (*previous, *words))):
        return None
    if _SECRET_WORD.fullmatch(words[-1]) or _SECRET_WORD.fullmatch("".join((*previous, *words)[-2:])):
        return _Name.SECRET
    for word in words:
        if _PASSWORD_WORD.fullmatch(word) or _SECRET_WORD.fullmatch(word) or _TOKEN_WORD.fullmatch(word):
            return _Name.TOKEN
    if any(map(_KEY_WORD.fullmatch, words)):
        return _Name.KEY
    return None


def _assigned(text: str, position: int, name: str, kind: _Name) -> Span | None:
    """The value that follows the name, if it is a secret."""
    found = _ASSIGNMENT.match(text, position)
    if not found:
        return None
    if found["quoted"]:
        start, value = found.start("quoted"), found["quoted"]
    else:
        start, value = found.start("bare"), _END_OF_BARE.split(found["bare"], maxsplit=1)[0]
    is_variable = name.isupper() and found["sign"] == "="
    # In other places a plain word is prose, or the name of a variable.
    is_literal = is_variable or bool(found["sign"] and found["quoted"])
    if _is_secret(value, name, kind, is_literal=is_literal):
        return start, start + len(value)
    return None


def _is_secret(value: str, name: str, kind: _Name, *, is_literal: bool) -> bool:
    if " " in value:
        return is_literal and name.lower().endswith("phrase") and value.islower()
    if is_random(value):
        return True
    if kind is _Name.PASSWORD:
        # Tests pass too.
        if name.lower() == "pass" and not is_literal:
            return is_chosen(value) and value[0].isalpha()
        return is_chosen(value) or (is_literal and len(value) > 3 and not stands_in(value))
    if kind is _Name.SECRET and is_literal:
        # Several words are the name under which a secret is kept, such as `db-creds`.
        is_one_word = value.isalpha() and len(value) > 5 and not stands_in(value)
        return is_one_word or (is_chosen(value) and not value.isdigit())
    return False


def _nearby(text: str, position: int) -> Span | None:
    """A random value a few words on: `the token for staging is ...`, `name: DB_PASS, value: ...`."""
    for found in _CANDIDATE.finditer(text, position, position + _NEARBY + _JUDGED):
        between = text[position : found.start()]
        if len(between) > _NEARBY or _CHANGE_OF_SUBJECT.search(between):
            return None
        value = found[0].rstrip(".")
        if between and is_random(value) and not _SHORT_ID.fullmatch(value):
            return found.start(), found.start() + len(value)
    return None
