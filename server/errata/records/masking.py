"""Keep credentials, card numbers and identity numbers out of everything that is stored.

A value is masked if it has a known shape, or if both it and the name beside it look the part. It is no
scanner: a commit hash, `password: string` and `token: blue-600` must survive.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from errata.records.secret_values import is_chosen, is_random, stands_in

MASK = "[masked]"

_TOKENS = (
    r"sk-(?=[\w-]{0,200}\d|[\w-]{0,200}[A-Z])[\w-]{20,}",
    r"[sr]k_(?:live|test)_\w{16,}|whsec_\w{20,}|sb_secret_[\w-]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|gl(?:pat|rt|dt|ptt)-[\w-]{20,}",
    r"(?:xox[abeprs]|xapp)-[\w-]{10,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"AIza[\w-]{30,}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,}",
    r"(?:hf|npm|gsk|shp(?:at|ss|ca)|do[opr]_v1|lin_api|sbp|ntn|r8|glsa)_[A-Za-z0-9]{30,}",
    r"pypi-[\w-]{40,}|(?:xai|pplx)-[A-Za-z0-9]{40,}|dapi[a-f0-9]{32}\b|AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    r"(?:hvs\.|dckr_pat_|sntry[su]_|nfp_|figd_|sq0(?:atp|csp)-|tskey-|PMAK-|ATATT3|dp\.pt\.)[\w=-]{20,}",
    r"SG\.[\w-]{16,100}\.[\w-]{16,}",
    r"eyJ[\w-]{8,2000}\.eyJ[\w-]{4,8000}\.[\w-]{8,}",
    r"(?:bot)?\d{8,10}:[\w-]{35}(?![\w-])",
)

# In each shape the one group is the secret.
_PRIVATE_KEY = (
    r"(?s)(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    # A sentence that only names the first line holds no key.
    r"(?=.{0,200}?(?:[A-Za-z0-9+/]{20}|-----END )).*?(?:-----END [A-Z ]{1,50}-----|\Z))"
)
_TOKEN = rf"(?<![A-Za-z0-9-])({'|'.join(_TOKENS)})"
_URL_PASSWORD = r"://[^\s:/@]{0,100}:(?!\d+[?#])([^\s/]{1,200})@"
_URL_USER = r"://([\w-]{16,200})(?::[^\s/]{0,20})?@"
_USER_FLAG = (
    r"""\b(?:curl|http|smbclient) .{0,200}?(?<= )(?:-[uUa] ?|--user[ =])"""
    r"""["']?[^\s:%]{1,100}[:%](?!//)([^\s"'`]{4,200})"""
)
_PASSWORD_FLAG = (
    r"""\b(?:(?:mysql\w{0,5}|mariadb|7z) (?:.{0,200}? )?-p"""
    r"""|(?:sshpass|mongo\w{0,7}|login) (?:.{0,200}? )?-p ?|redis-cli (?:.{0,200}? )?-a """
    r"""|(?:sqlcmd|unzip|zip) (?:.{0,200}? )?-P ?|ldap\w{1,9} (?:.{0,200}? )?-w """
    r"""|ssh-keygen (?:.{0,200}? )?-N |htpasswd -\w*b\w* \S+ \S+ )"""
    r"""["']?([^\s"'`]{4,200})"""
)
_SQL_PASSWORD = r"(?i)\b(?:identified (?:with \w{1,40} )?by|password) '([^'\n]{4,200})'"
_CHPASSWD = r"""\w:([^\s"']{4,200})["']? \| (?:sudo )?chpasswd"""
_WEBHOOK = r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"
_AUTHORIZATION = r"""(?i)\b(?:bearer|authorization\W{1,6}[a-z-]{3,12}) +([^\s"'`,;]{8,2000}(?<![.)]))"""
_READS_A_SECRET = r"--pass\w{0,6}-(?:stdin|fd)|--with-token|\bsudo -\w{0,3}(?-i:S)|\b(?<!/)(?:passwd|kinit)\b"
_NAMED_AFTERWARDS = (
    r"""(?i)(?<![^\s"'`])([^\s"'`]{8,200})["'`]? (?:(?:as|is) (?:the|our|my|your) (?:\w+ ){0,2}"""
    rf"""(?:password|secret|token|key)\b|\| .{{0,80}}?(?:{_READS_A_SECRET}))"""
)
_CARD_ISSUER = r"(?:4\d|5[1-5]|2[2-7]|3[47]|35|6[025])\d\d"
_CARD = rf"(?<![\w.-])({_CARD_ISSUER}(?:(?:[ -]?\d{{4}}){{3}}|[ -]?\d{{6}}[ -]?\d{{5}}))(?![\w-])"
_SOCIAL_SECURITY = r"(?<![\w-])((?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4})(?![\w-])"
_KOREAN_RESIDENT = r"(?<![\w-])(\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])-[1-8]\d{6})(?![\w-])"


def _is_literal(value: str) -> bool:
    return not stands_in(value)


def _is_no_word(value: str) -> bool:
    return is_random(value) or is_chosen(value)


def _is_filled_in(token: str) -> bool:
    return not re.search(r"(?i)x{8}|0{12}|\byour\b|_your_|EXAMPLE$", token)


def _passes_luhn(value: str) -> bool:
    digits = [int(char) for char in reversed(value) if char.isdigit()]
    doubled = [sum(divmod(2 * digit, 10)) for digit in digits[1::2]]
    return (sum(digits[::2]) + sum(doubled)) % 10 == 0


_SHAPES: tuple[tuple[str, Callable[[str], bool]], ...] = (
    (_PRIVATE_KEY, bool),
    (_TOKEN, _is_filled_in),
    (_URL_PASSWORD, _is_literal),
    (_URL_USER, is_random),
    (_USER_FLAG, _is_literal),
    (_PASSWORD_FLAG, _is_no_word),
    (_SQL_PASSWORD, _is_literal),
    (_CHPASSWD, _is_literal),
    (_WEBHOOK, _is_filled_in),
    (_AUTHORIZATION, is_random),
    (_NAMED_AFTERWARDS, is_random),
    (_CARD, _passes_luhn),
    (_SOCIAL_SECURITY, bool),
    (_KOREAN_RESIDENT, bool),
)


def mask(text: str) -> str:
    # Imported late: its patterns take a while to compile, and many commands mask nothing.
    from errata.records.secret_names import named_secrets

    for shape, is_secret in _SHAPES:
        # ASCII mode lets a key be found right after a Korean word.
        matches = re.finditer(shape, text, re.ASCII)
        text = _hidden(text, [found.span(1) for found in matches if is_secret(found[1])])
    return _hidden(text, sorted(named_secrets(text)))


def mask_fields(values: Mapping[str, Any]) -> dict[str, Any]:
    """Checks are left alone: a rule against leaking keys has to spell one out."""
    masked = dict(values)
    for name, value in values.items():
        if value and isinstance(value, str):
            masked[name] = mask(value)
        elif isinstance(value, tuple) and name != "checks":
            masked[name] = tuple(map(mask, value))
    return masked


def _hidden(text: str, spans: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
