"""Keep credentials, card numbers and identity numbers out of everything that is stored.

A short list of shapes, not a scanner: a commit hash or `password: string` must survive.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

MASK = "[masked]"

_TOKENS = (
    r"sk-(?=[\w-]{0,200}\d|[\w-]{0,200}[A-Z])[\w-]{20,}",
    r"[sr]k_(?:live|test)_\w{16,}|whsec_\w{20,}|sb_secret_[\w-]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}",
    r"(?:xox[abeprs]|xapp)-[\w-]{10,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"AIza[\w-]{30,}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,}",
    r"(?:hf|npm|gsk|shpat|dop_v1|lin_api)_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|xai-[A-Za-z0-9]{40,}",
    r"SG\.[\w-]{16,100}\.[\w-]{16,}",
    r"eyJ[\w-]{8,2000}\.eyJ[\w-]{4,8000}\.[\w-]{8,}",
)
_KEY_NAME = r"(?:api|access|secret|private|account)[_ -]?key(?:_base)?"
_NAME = rf"(?:passw(?:or)?d|passphrase|pwd|secret|token|{_KEY_NAME}|비밀번호|암호)"

# In each shape the one group is the secret.
_PRIVATE_KEY = (
    r"(?s)(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    # A sentence that only names the first line holds no key.
    r"(?=.{0,200}?(?:[A-Za-z0-9+/]{20}|-----END )).*?(?:-----END [A-Z ]{1,50}-----|\Z))"
)
_TOKEN = rf"(?<![A-Za-z0-9-])({'|'.join(_TOKENS)})"
_URL_PASSWORD = r"://[^\s:/@]{0,100}:(?!\d+[?#])([^\s/]{1,200})@"
_CURL_USER = r"""\bcurl .{0,200}?(?<= )(?:-u|--user) ["']?[^\s:]{1,100}:([^\s"']{4,200})"""
_FLAG = rf"""(?i)--[a-z-]{{0,20}}{_NAME} ["']?([^\s"'`]{{6,200}})"""
_WEBHOOK = r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"
_BEARER = r"(?i)\bbearer ([\w.~+/=-]{16,})"
_BASIC = r"(?i)\bauthorization: ?basic ([A-Za-z0-9+/=]{8,})"
_VARIABLE = r"(?:PASSWORD|PASSWD|_PASS|SECRET|TOKEN|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)=([^\s\"'`,;&]{4,})"
_IN_QUOTES = rf"""(?i){_NAME}["']? {{0,20}}(?:=>|:=|[:=]) {{0,20}}["']([^\s"']{{6,}})["']"""
_PASSWORD_LIKE = r"[!#-&(-+\--:<-_a-~]{5,200}[A-Za-z0-9!=#$%*]"
_IN_PROSE = rf"""(?i){_NAME}(?: {{0,20}}[:=] {{0,20}}| is |[는은] )["'`]?({_PASSWORD_LIKE})"""
_CARD_ISSUER = r"(?:4\d|5[1-5]|2[2-7]|3[47]|35|6[025])\d\d"
_CARD = rf"(?<![\w.-])({_CARD_ISSUER}(?:(?:[ -]?\d{{4}}){{3}}|[ -]?\d{{6}}[ -]?\d{{5}}))(?![\w-])"
_SOCIAL_SECURITY = r"(?<![\w-])((?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4})(?![\w-])"
_KOREAN_RESIDENT = r"(?<![\w-])(\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])-[1-8]\d{6})(?![\w-])"

# A reference to a secret, or a stand-in for one, is what a good rule shows.
_STAND_IN = re.compile(
    r"(?i)[$<{\[%*…(]|\.\.\.|x{3}|your|process\.env|os\.(?:environ|getenv)|(?:true|false|none|null)$"
)
# A call, an attribute, the name of an algorithm, or a path.
_CODE = re.compile(
    r"[(\[]|^[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|^(?i:sha|md|utf|base|u?int|hs|rs)-?\d+$"
    r"|^[~.]?(?:/[A-Z]?[a-z0-9._-]+)+/?$"
)


def _not_a_stand_in(value: str) -> bool:
    return not _STAND_IN.match(value)


def _not_a_name(value: str) -> bool:
    return _not_a_stand_in(value) and not re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|string", value)


def _looks_random(value: str) -> bool:
    mixed = re.search(r"\d", value) and re.search(r"\D", value)
    return bool(mixed) and _not_a_stand_in(value) and not _CODE.search(value)


def _passes_luhn(value: str) -> bool:
    digits = [int(char) for char in reversed(value) if char.isdigit()]
    return sum(digits[::2] + [sum(divmod(2 * digit, 10)) for digit in digits[1::2]]) % 10 == 0


_SHAPES: tuple[tuple[str, Callable[[str], bool]], ...] = (
    (_PRIVATE_KEY, bool),
    (_TOKEN, bool),
    (_URL_PASSWORD, _not_a_stand_in),
    (_CURL_USER, _not_a_stand_in),
    (_FLAG, _looks_random),
    (_WEBHOOK, bool),
    (_BEARER, _looks_random),
    (_BASIC, bool),
    (_VARIABLE, _not_a_stand_in),
    (_IN_QUOTES, _not_a_name),
    (_IN_PROSE, _looks_random),
    (_CARD, _passes_luhn),
    (_SOCIAL_SECURITY, bool),
    (_KOREAN_RESIDENT, bool),
)


def mask(text: str) -> str:
    for shape, is_secret in _SHAPES:
        pieces, position = [], 0
        # ASCII mode lets a key be found right after a Korean word.
        for found in re.finditer(shape, text, re.ASCII):
            if is_secret(found[1]):
                pieces += [text[position : found.start(1)], MASK]
                position = found.end(1)
        text = "".join([*pieces, text[position:]])
    return text


def mask_fields(values: Mapping[str, Any]) -> dict[str, Any]:
    """Checks are left alone: a rule against leaking keys has to spell one out."""
    masked = dict(values)
    for name, value in values.items():
        if value and isinstance(value, str):
            masked[name] = mask(value)
        elif isinstance(value, tuple) and name != "checks":
            masked[name] = tuple(map(mask, value))
    return masked
