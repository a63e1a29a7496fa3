"""Turns of phrase with which people correct work, or say how it is to be done.

Real rules often come as a mild aside ("can you avoid mocks?"), which the trained detector takes for a task.
"""

import re

# One pattern for each kind, so that saying the same thing twice counts once.
_KINDS = {
    "it lasts": (
        r"\b(?:always|never|ever|from now on|going forward|in the future|next time|every time|each time"
        r"|whenever|by default|in general|as (?:much|little) as possible|everywhere"
        r"|immer|niemals|ab jetzt|siempre|nunca|a partir de ahora)\b"
        r"|앞으로|항상|절대|매번|다음부터|이제부터|以后|总是|永远|今後|常に|必ず"
    ),
    "a norm": (
        r"\b(?:prefer\w*|avoid\w*|conventions?|guidelines?|principles?|standards?|best practices?"
        r"|stick (?:to|with)|belongs? in|supposed to|ought to|should(?: not|n'?t)|be sure|make sure"
        r"|be careful|remember|important)\b|규칙|원칙|컨벤션"
    ),
    "a written rule": r"\b(?:claude|agents)\.md\b|\b(?:a|my|our|the|cursor) rules?\b",
    "a prohibition": (
        r"(?:^|[,;:.-] |\b(?:please|but|and|also|so|just) )(?:do not|don'?t|stop|no more|let'?s not)\b"
        r"(?! (?:worry|know|think|see|understand|have))"
        r"|\bwe (?:do not|don'?t|only|use|are using)\b|\bi (?:do not|don'?t) (?:want|like)\b"
        r"|지 ?마|지 말|不要|ないで"
    ),
    "a reproach": (
        r"\b(?:why (?:did|do|are|would) (?:you|we)|(?:did not|didn'?t) (?:say|ask|tell)"
        r"|you(?:'ve| have)? (?:keep|forgot|missed|ignored|broke|didn'?t|did not|should)"
        r"|i (?:already |just )?(?:said|told|asked|thought we))\b|잖아|说过|言った"
    ),
    "an alternative": r"\b(?:instead|rather than)\b|, not \w|말고|아니라",
    "a refusal": r"^(?:no[,.!]|no (?:no|i|we|you|it|that|not|don'?t|use|just)\b|(?:nope|wait|wrong|아니)\b)",
    "a judgement": (
        r"\b(?:duplicat\w+|redundant|dry|re-?use|simpl(?:er|ify|icity)|over-?engineer\w*|hard-?cod\w+"
        r"|too (?:compl\w+|verbose|much|many|long|slow)|unnecessary|consistent)\b"
    ),
    "an order of steps": r"\bbefore (?:you|we|\w+ing)\b|(?<!the )\bfirst(?:[,.?!]|$| (?:and|then|in)\b)",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_SHOUTED = re.compile(r"\b(?:NEVER|ALWAYS|DO NOT|DON['’]?T|STOP|MUST|EVERY|ONLY)\b")
_NEGATION = re.compile(r"\b(?:not|never|stop|avoid|without|dont|no more)\b|n't\b|지 ?마|지 말|不要")


def cues(sentence: str) -> set[str]:
    """The kinds of cue that it has."""
    text = _folded(sentence)
    kinds = {kind for kind, pattern in _PATTERNS.items() if pattern.search(text)}
    if _SHOUTED.search(sentence):
        kinds.add("shouting")
    return kinds


def is_negative(text: str) -> bool:
    """Likeness does not see this, and it may be all that tells a rule from its opposite."""
    return bool(_NEGATION.search(_folded(text)))


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")
