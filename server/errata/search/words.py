"""Text as search terms, in languages with spaces and without."""

import re
import unicodedata
from functools import cache, lru_cache

import Stemmer

CJK = "\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"

# Thai, Lao, Burmese and Khmer have no spaces between words either.
_UNSPACED = f"{CJK}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# The vowel signs of Indic scripts are no letters to `\w`, and would cut their words apart.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0981-\u0df3])"
# Those of Latin, Greek and Cyrillic letters, which people leave out when they type.
_ACCENT = re.compile("[\u0300-\u036f]")
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|({_LETTER}{{1,40}}(?:'[a-z]{{1,2}}\b|\+\+|#(?!\w))?)")
_PAIR = re.compile(f"[{_UNSPACED}]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are aren't as at be because been before being both but by can
    can't could did didn't do does doesn't doing don't dont each for from get gets getting got had has have
    he her here him his how i i'd i'll i'm i've if im in into is isn't it it's its just let let's lets like
    me more most much my need needs no nor not now of off on once one only or other our out over own please
    pls really same she should so some still such than that that's thats the their them then there there's
    these they this those through to too u up us very want wants was wasn't we we're were what what's whats
    when where which while who why will with won't would you you're your
    니다 습니 합니 입니 세요 해줘 해주 주세 에서 으로 하는 하고 한다 했다 해요 어요 있는 있다 하지
    하기 지않 않는 는다 이거 그거 저거 그리 리고 좀 줘 것 수 때 의 를 을 的 了 です ます して くだ
    ださ さい
    """.split()  # noqa: SIM905
)
# Two rules that share only these have nothing in common, however rare they are in a new store.
_IN_EVERY_RULE = frozenset(("always", "never"))
# What people say to keep a conversation going, with no task in it.
_SMALL_TALK = """
    absolutely actually afternoon agree agreed ah ahead alright amazing anyway appreciate appreciated
    awesome b back beautiful beauty better bit brb break brilliant btw bye cant carry cheerio cheers clear
    coffee continue cool correct course day definitely dinner done dude earlier eh either else enough
    evening everyone everything exactly excellent excuse fab fair fantastic fine first fixed folks forget
    friend glad gm go going gonna good goodbye gotcha great guess ha haha hang happy heh hello helped
    helpful helps hey hi hm hmm hold honestly huh idea ignore indeed interesting job k keep kk know last
    later legend lgtm lmao lol look looks lot lots love lovely luck lunch makes man mate maybe meh mind
    minute minutes moment morning nah neat neato neither never nevermind next nice night nope nothing np oh
    ok okay okey omg oops option perfect phew plz proceed promising question ready right rock said say sec
    second see seem seems sense sick solid soon sorry sounds spot stop super sure sweet talk thank thanks
    thing think third tho though thumbs thx today tomorrow tonight totally trick true try ty tysm ugh um
    understood wait way weekend welcome well whatever whoops woah wonderful work worked working works
    worries worry wow y ya yay yea yeah yep yes yess yo yup
    네 응 예 넵 ㅇㅇ ㄱㄱ ㅋㅋ ㅎㅎ 오 아 음 굿 아니 아니요 아니오 아니야 좋아요 좋네요 좋습니다
    고마워요 고맙습니다 감사합니다 계속해 진행해 알겠어요 알겠습니다 그래 그렇게 오케이 잠깐만 잠시만
    안녕하세요 맞아요 됐어요 된다 수고했어요 수고하셨습니다 잘했어 미안 다시 한번 말고 그걸로 걸로
    첫번째 두번째 오늘은 내일 여기까지 하자 점심 괜찮아요
"""


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def is_pair(term: str) -> bool:
    return bool(_PAIR.match(term))


def words(text: str) -> list[str]:
    """In lower case, less the stop words. Scripts without spaces, and Korean, come as pairs of characters."""
    text = unaccented(text).replace("’", "'")
    found: list[str] = []
    for run, word in _TOKEN.findall(text):
        if run:
            found += (run[index : index + 2] for index in range(max(len(run) - 1, 1)))
            continue
        found.append(word.lower())
        if not word.islower() and len(humps := _CAMEL_HUMP.split(word)) > 1:
            found += map(str.lower, humps)
    return [word for word in found if word not in STOP_WORDS]


def terms(text: str) -> list[str]:
    return [_stem(word) for word in words(text) if word not in _IN_EVERY_RULE]


def shared_words(query: str, text: str) -> list[str]:
    present = set(terms(text))
    return [word for word in dict.fromkeys(words(query)) if _stem(word) in present]


def is_small_talk(text: str) -> bool:
    return len(text) < 200 and all(word in _small_talk_words() or word.isdigit() for word in words(text))


@cache
def _small_talk_words() -> frozenset[str]:
    return frozenset(words(_SMALL_TALK))


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer must not be shared between threads, and costs little to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word)) if word.isascii() else word
