"""What a value looks like by itself: made at random, chosen by a person, or only standing for a secret."""

import re
from functools import lru_cache
from itertools import pairwise

# The commonest pairs of letters in the words of programs. Random letters give one of them two times in five.
_COMMON_PAIRS = frozenset(
    """
    ab ac ad ag ai ak al am an ap ar as at au av aw ax ay ba be bi bj bl bo br bs bu by ca cc ce ch ci ck
    cl cm co cr cs ct cu da dd de di dl do dr ds dt du ea eb ec ed ee ef eg ei el em en eo ep eq er es et
    ev ew ex ey fa fe ff fi fl fo fr fs ft fu ga ge gh gi gl gn go gr gs gu ha he hi ho ht ia ib ic id ie
    if ig il im in io ip ir is it iv ix iz ke ki kl ks la ld le li ll lo lp ls lt lu ly ma mb md me mi mm
    mo mp ms mu na nc nd ne nf ng ni nk nl nn no np ns nt nu nv ob oc od of og oi ok ol om on oo op or os
    ot ou ov ow pa pe pi pl po pp pr ps pt pu py qu ra rc rd re rf rg ri rk rl rm rn ro rp rr rs rt ru ry
    sa sc se sh si sk sl sm so sp ss st su sy ta tc td te tf th ti tl tm tn to tp tr ts tt tu tw ty ua ub
    uc ue uf ui ul um un up ur us ut va ve vi wa we wh wi wn wo wr ws xc xe xi xp xt yn yp ys yt ze
    """.split()  # noqa: SIM905
)
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_SHORTEST_RANDOM = 8
_SHORTEST_CHOSEN = 6

_PATTERN = r"^\^?(?:\\[wdsSKb]|\.[*+]|\[\^|\(\?|\(\.)|\\[wdsS][+*{]|\\\||\[(?:\w-\w)+[^\]]*\][+*{]"
_REFERENCE = (
    r"\$[{(].*|\$\d|\$(?:env:)?[A-Z_][A-Z_\d]*(?:[/:}].*)?|\$[a-z_-]+|[#%]?\{[{%].*|[#%]?\{[\w.]*\}?|%s|%\w+%"
    r"|<[\w -]*>?|<%.*|\[[A-Za-z_ ]*\]?|[*.…•-]+|(?:op|vault|arn|ssm|env|file|https?):[/a-z].*"
)
_CODE = (
    r"[A-Za-z_][\w.]*[(\[][\"'\w.,=()\[\]]*"  # a call or an index
    r"|[A-Za-z_]+(?:\??\.[A-Za-z_]\w*)+!?"  # an attribute, or a file's name
    r"|(?:[~.]|[A-Z]:|[a-z._-]+)?(?:[/\\][\w.*-]+)+/?"  # a path
    r"|[\w.+-]+@[a-z-]+(?:\.[a-z]+)+"  # an address
)
# As a migration's: `20240611093012_add_mfa.rb`.
_FILE_WITH_AN_ID = r"[\da-f]+(?:[_-][a-z\d]+)+\.[a-z]{2,4}"
_PLACEHOLDER = (
    r"(?i)x{4}|^x{3}$|\.\.\.|…|\*{3}|^your|example|placeholder|redacted|change.?me|^dummy|^fake|here$"
    r"|^(?:true|false|none|null|nil|undefined|string|required|optional|hidden|test|postgres|(?-i:secret|[Pp]ass(?:word)?))$"
)
_VARIABLE_NAME = r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"
_TECHNICAL = (
    r"(?i)(?:sha|md|utf|base|u?int|[hre]s|aes|rsa|argon|pbkdf|oauth|ed|x|varchar|v)-?\d+(?:id)?(?![\da-z])"
    r"|hmac|\d+-?(?:bits?|bytes?|char\w*|digits?|min\w*|hours?|days?)\b"
)


def stands_in(value: str) -> bool:
    """A variable, a pattern, code or a placeholder, which is what a good rule shows in a secret's place."""
    if re.search(_PATTERN, value) or re.fullmatch(_REFERENCE, value) or re.search(_PLACEHOLDER, value):
        return True
    if re.fullmatch(_FILE_WITH_AN_ID, value):
        return True
    is_code = re.fullmatch(_CODE, value) or re.fullmatch(_VARIABLE_NAME, value)
    return bool(is_code) and not _is_mostly_noise(value, share=0.6)


def is_random(value: str) -> bool:
    return _is_mostly_noise(value, share=0.4) and not stands_in(value)


def is_chosen(value: str) -> bool:
    """Whether it is what people make of a word when a password needs a digit or a sign: `Summer2024!`."""
    if len(value) < _SHORTEST_CHOSEN or stands_in(value) or re.search(_TECHNICAL, value):
        return False
    if re.fullmatch(r"[a-z]+(?:[-_][a-z\d]+)+|[\d.:-]*[.:-]\d+", value):
        return False
    return bool(re.search(r"\d|[!@#$%^&*]\w", value))


def _is_mostly_noise(value: str, share: float) -> bool:
    """Whether at least that share of its letters and digits spells no word."""
    if value.isdigit():
        return len(value) >= 2 * _SHORTEST_RANDOM
    groups = re.split(r"[-_./:]", value)
    # A licence key comes in short groups, and so does a name such as `aes-256-gcm`.
    is_grouped = len(groups) > 3 and min(map(len, groups)) > 3
    if max(map(len, groups)) < _SHORTEST_RANDOM and not is_grouped and len(value) < 3 * _SHORTEST_RANDOM:
        return False
    if len(value) < 3 * _SHORTEST_RANDOM:
        value = re.sub(_TECHNICAL, "-", value)
    pieces = re.findall(_PIECE, value)
    noise = [piece for piece in pieces if not _is_a_word(piece.lower())]
    # A number beside words, as in `release20240101`, is a date or a count.
    if all(piece.isdigit() for piece in noise):
        return False
    noisy = len("".join(noise))
    return noisy >= _SHORTEST_RANDOM / 2 and noisy >= share * len("".join(pieces))


@lru_cache(maxsize=1024)
def _is_a_word(piece: str) -> bool:
    if len(piece) < 3 or not re.search("[aeiouy]", piece):
        return False
    pairs = [first + second for first, second in pairwise(piece)]
    rare = sum(pair not in _COMMON_PAIRS for pair in pairs)
    return rare <= min(0.4 * len(pairs), 3) or rare <= 0.25 * len(pairs)
