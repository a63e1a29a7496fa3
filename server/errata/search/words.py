"""Text as search terms, in languages with spaces and without."""

import re
import unicodedata
from functools import cache, lru_cache

import Stemmer

CJK = "\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"

_TOKEN = re.compile(rf"([{CJK}]+)|([^\W_{CJK}]{{1,40}}(?:'[a-z]{{1,2}}\b|\+\+|#(?!\w))?)")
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
    afternoon agree agreed ah ahead alright amazing anyway appreciate appreciated awesome b back beautiful
    better bit brb break brilliant bye carry cheers coffee continue cool correct day dinner done either else
    enough evening everything exactly excellent fair fantastic fine first gm go going gonna good goodbye
    gotcha great guess ha haha hang hello hey hi hm hmm hold idea interesting job k keep know last later
    legend lgtm lol look looks lot lots love lovely lunch makes man mate maybe mind minute minutes moment
    morning nah neat neither never nevermind next nice night nope nothing np oh ok okay oops option perfect
    proceed question ready right said say sec second see seems sense sorry sounds stop sure sweet talk thank
    thanks thing think third thx today tomorrow tonight true try ty ugh um understood wait way weekend
    welcome well whatever wonderful work worked works worries wow ya yay yea yeah yep yes yup
    네 응 예 넵 ㅇㅇ ㄱㄱ ㅋㅋ ㅎㅎ 오 아 음 굿 아니 아니요 아니오 아니야 좋아요 좋네요 좋습니다
    고마워요 고맙습니다 감사합니다 계속해 진행해 알겠어요 알겠습니다 그래 그렇게 오케이 잠깐만 잠시만
    안녕하세요 맞아요 됐어요 된다 수고했어요 수고하셨습니다 잘했어 미안 다시 한번 말고 그걸로 걸로
    첫번째 두번째 오늘은 내일 여기까지 하자 점심 괜찮아요
"""


def words(text: str) -> list[str]:
    """Lower-case words without the stop words. Korean, Japanese and Chinese come as pairs of characters."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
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
