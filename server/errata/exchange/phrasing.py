"""What a piece of an instruction file is, by its wording: a rule, a label, a step, or a description.

Where the wording does not tell, the answer is the one that keeps text together.
"""

import re

from errata.store.passages import includes, negates

# Verbs that open an order. Those that more often open a description, such as `test` and `build`, are below.
_VERBS = frozenset(
    """
    add adhere aim allow annotate answer apply ask assert assume avoid await be begin bump catch choose cite
    clarify clean collect colocate combine communicate compare confirm conform consider consult convert
    create declare define delegate delete derive describe disable discuss do drain edit eliminate emit
    enable enforce ensure escalate exclude explain expose extend extract favor favour fill find finish fix
    focus follow gate generate give group guard handle hide honor honour identify ignore implement include
    inject inspect install introduce invoke isolate justify keep leave let look maintain make mark match
    measure mention migrate minimise minimize mirror modify move note omit organise organize pass pick pin
    place prefer prefix prepare preserve prevent prioritise prioritize propose protect provide put raise
    read rebase recommend reduce refactor refer refuse regenerate reject rely remember remove rename replace
    reply reproduce require rerun reserve resolve respect respond restrict return reuse run sanitise
    sanitize save say send separate simplify skip specify split squash stay stick stop strip submit suggest
    summarise summarize surface tell think throw treat try understand update upgrade use validate verify
    wait warn wrap write
    """.split()  # noqa: SIM905
)
_NOUN_OR_VERB = frozenset(
    """
    block branch build cache call change check close commit copy cover default deploy design document export
    fail flag format import label limit link lint list load log merge mock name open order plan push record
    register release report request retry return review route scope search set show sort start state store
    tag target test track type work
    """.split()  # noqa: SIM905
)
_OBJECT = re.compile(
    r"(?:`|(?:a|an|the|all|any|each|every|it|them|your|only|for|with|to|that|before|after)\b)"
)
_MODAL = re.compile(
    r"(?i)\b(?:must|never|always|should(?:n.t)?|shall|do not|don.?t|avoid|prefer(?:red)?|forbidden|prohibited"
    r"|mandatory|(?:is|are) required|not allowed|make sure|ha(?:ve|s) to|needs? to"
    r"|immer|niemals|muss|müssen|soll(?:te|en)?|toujours|jamais|doit|doivent|siempre|sempre|nunca|deben?|deve"
    r"|всегда|никогда|нельзя|долж\w+)\b"
    r"|반드시|항상|금지|[것라자]\W*$|(?:한다|는다|세요|십시오)\W*$|必须|禁止|不要|务必|必ず|(?:こと|ください)\W*$"
)
_TERSE_RULE = re.compile(r"(?i)(?:no|only)\s|\w[^:(]{0,60} (?:required|instead of)\b")
_HABIT = re.compile(
    r"(?i)\W*(?:\w+: \W*)?(?:never|always|do not|don.t|avoid|prefer|use|be|keep|no)\b"
    r"(?! (?:in|on|at|for|do)\b)"
)
_NO_STEP = re.compile(
    r"(?i)\W*(?:[\w ]+\W*: \W*)?(?:always\W+)?(?:never|do not|don.t|avoid|prefer|use|be|keep|no)\b"
)
_LEANS_ON_ANOTHER = re.compile(r"(?i)\b(?:first|last|afterwards?|it|them|that)\W*$")
_ORNAMENT = re.compile(r"(?i)[^\w`]*(?:(?:please|also|then|just|first|so|\w{3,}(?<!pp|re)ly),?\s+)*")
_CLAUSE_START = re.compile(
    r"(?<=[.!?:;])\s+|\s[-–—]\s|^(?i:if|when\w*|before|after|for|in|to|once)\b[^.]*?,\s"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n\s*(?:\n|[-*+] )")
_STRUCK_OUT = re.compile(r"~~[^~]+~~\W*(?:\([^()]*\)\W*)?\Z")
_CODE_SPAN = re.compile(r"`[^`]*`")

_PERSONA = re.compile(
    r"(?i)\W*(?:you(?: are|'re|’re) (?:an?|the|my|our)\b|(?:act|acting) as an?\b|as an? \w+ (?:\w+ )?you\b"
    r"|your (?:role|job|goal|mission|task|expertise)\b|i am an?\b)"
)
_PLACEHOLDER = re.compile(r"\[[^\[\]\n]{3,200}\](?![(\[])|\{\{|_{4,}")
_ABOUT_THE_FILE = re.compile(r"(?i)\W*(?:this|these) (?:file|document|rule|guide|section|instruction)s?\b")
_INVENTORY = re.compile(
    r"\W{0,2}(?:`[^`]+`|\[[^\]]+\]\([^)]*\)|[\w.-]*[./][\w./-]*\w/?)\W{0,2}\s*(?:[-–—:(]|,\s`|$)"
)
_POINTS_BACK = re.compile(
    r"(?i)\W*(?:this|that|these|those|it|they|otherwise|then|however|but"
    r"|if (?:any|all|none) of these)\b(?! (?:repo|project))"
)
_SEQUEL = re.compile(
    r"(?i)\W*(?:why|reason|rationale|because|(?:for )?examples?|e\.g|good|bad|(?:in)?correct|wrong|instead"
    r"|except(?:ions?)?|unless|how to apply)\b"
)
_POINTS_AHEAD = re.compile(r"(?i)\b(?:these|this(?!\s+\w)|following|follows|below)\b|다음|以下")
_POINTS_ABOVE = re.compile(r"(?i)\b(?:above|of (?:these|those|them)|do (?:these|those))\b")
_CHOICE = re.compile(r"(?i)\b(?:one of|either|all of)\b|\b(?:unless|if|when|except|until)\W*$")
_STEPS = re.compile(
    r"(?i)\b(?:steps?|workflow|process|procedure|set ?up|releas\w+|deploy\w*"
    r"|order|sequence|priority|how to)\b|^to "
)
# Firm enough to hold for bullets too.
_IN_ORDER = re.compile(
    r"(?i)\b(?:steps|step.by.step|in (?:this |that |the following )?(?:order|sequence)(?! to\b))\b"
)
_POINTS_AT_ITEMS = re.compile(r"(?i)\b(?:(?:any|none|all|each|one) of them|listed here)\b")
_NEXT_STEP = re.compile(r"(?i)\W*(?:first,|then|next|finally|afterwards|after that|step \d|\d+[.)][*_]*\s)")
_OF_RULES = re.compile(
    r"(?i)\b(?:rules?|guidelines?|guardrails?|conventions?|principles?|standards?|practices?|polic(?:y|ies)|style"
    r"|preferences?|constraints?|always|must|dos?"
    r"|regeln|règles|reglas|regras)\b|규칙|规则|规范|ルール"
)
_OF_NO_RULES = re.compile(
    r"(?i)\b(?:personas?|roles?|responsibilities|expertise|templates?|sample|example (?:output|prompts?)"
    r"|table of contents|glossary|changelog|roadmap"
    r"|success (?:criteria|metrics)|checklists?|(?:step|phase) \d+)\b"
)
_SAYS_NOTHING = re.compile(
    r"(?i)(?:\W*\b(?:project|general|important|key|core|my|our|rules?|guidelines?|instructions?|conventions?"
    r"|notes?|preferences|claude|agents|md)\b)*\W*"
)
_CONDITION = re.compile(
    r"(?i)\b(?:when|if|unless|before|after|only|(?:ask|confirm|check) first|approval|permission)\b"
)
# Chinese and Japanese have no spaces, and about two characters to a word.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\s\u3000-\u30ff\u4e00-\u9fff]+")
# In words. A longer label is a sentence, which says something of its own.
_LONGEST_NAME = 5
_LONGEST_BARE_LABEL = 8


def is_order(text: str) -> bool:
    """Whether it tells the reader what to do, or what not to."""
    if is_no_rule(text):
        return False
    prose = " ".join(_CODE_SPAN.sub("`", text.partition("```")[0]).replace("*", "").split())
    if _MODAL.search(prose):
        return True
    return any(_opens_with_an_order(clause) for clause in _CLAUSE_START.split(prose))


def is_habit(text: str) -> bool:
    """Whether it opens like an order that holds at all times, and so is no step."""
    return bool(_HABIT.match(text)) and not is_no_rule(text)


def may_be_a_step(text: str) -> bool:
    """Whether it is something to do at one moment, unlike a ban, a preference or a requirement."""
    if _NO_STEP.match(text):
        return False
    return is_habit(text) or _opens_with_an_order(text)


def leans_on_another(text: str) -> bool:
    """As `Back up first` and `Then delete it` do."""
    return bool(_LEANS_ON_ANOTHER.search(first_sentence(text)))


def is_whole_rule(heading: str) -> bool:
    """As in `Never commit secrets`, and unlike `Never do this`."""
    return len(heading.split()) > 2 and is_habit(heading) and not _POINTS_AHEAD.search(heading)


def is_firm(text: str) -> bool:
    """Whether its first sentence is an order with a word such as `never` or `must`."""
    return bool(_MODAL.search(_CODE_SPAN.sub("`", first_sentence(text)))) and not is_no_rule(text)


def first_sentence(text: str) -> str:
    return _SENTENCE_END.split(text, maxsplit=1)[0]


def is_no_rule(text: str) -> bool:
    """A persona, a line of a template, a question, a word about the file itself, or what is struck out."""
    first = _CODE_SPAN.sub("`", text.partition("\n")[0])
    if _STRUCK_OUT.match(text):
        return True
    if _PERSONA.match(first) or _ABOUT_THE_FILE.match(first) or first.rstrip("*_ ").endswith("?"):
        return True
    return bool(_PLACEHOLDER.search(first)) and not _MODAL.search(first)


def is_inventory(text: str) -> bool:
    """A file, a command or a link, with at most what it is."""
    return bool(_INVENTORY.match(text)) and not is_firm(text)


def ends_in_colon(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def is_label(text: str) -> bool:
    """Whether it stands for a heading by its form alone."""
    return ends_in_colon(text) or bool(re.fullmatch(r"\W{0,3}(\*\*|__)[^*\n]+\1\W?", text))


def introduces(text: str) -> bool:
    """Whether, right above a list, it is part of what each item says."""
    if is_label(text):
        return True
    if includes(text) and not negates(text):
        return False
    if not text.rstrip("*_ ").endswith((".", "!", "。")):
        if governs(text):
            return True
        return _length(text) <= _LONGEST_BARE_LABEL and not _opens_with_an_order(text)
    last_sentence = re.split(r"(?<=[.!])\s", text)[-1]
    if negates(last_sentence) and (_POINTS_AT_ITEMS.search(last_sentence) or _is_a_bare_ban(last_sentence)):
        return True
    return bool(_POINTS_AHEAD.search(last_sentence)) or forbids_what_follows(text) or names_a_ban(text)


def forbids_what_follows(text: str) -> bool:
    """As in `Never do these.`, whatever comes next."""
    is_short = _length(text) <= _LONGEST_BARE_LABEL
    return is_short and negates(text) and bool(_POINTS_AHEAD.search(text) or _length(text) == 1)


def names_a_ban(text: str) -> bool:
    """As `Things to avoid` does. `Never use var` and `Tabs are banned` say it all themselves."""
    is_sentence = is_habit(text) or _opens_with_an_order(text) or re.search(r"\b(?:is|are)\b", text)
    return negates(text) and is_name(text) and not is_sentence


def adds_to_the_above(label: str) -> bool:
    return bool(re.match(r"(?i)\W*(?:also|and|nor|likewise|similarly|more|others?|addition\w+)\b", label))


def forbids_what_is_above(text: str) -> bool:
    return _length(text) <= 2 * _LONGEST_BARE_LABEL and negates(text) and bool(_POINTS_ABOVE.search(text))


def explains(text: str) -> bool:
    """Whether it gives the reason, an example or an exception for what stands before it."""
    return bool(_SEQUEL.match(text))


def continues(text: str) -> bool:
    """Whether it makes sense only after what stands before it."""
    return explains(text) or bool(_POINTS_BACK.match(text) and not _ABOUT_THE_FILE.match(text))


def governs(label: str) -> bool:
    """Whether the rules below it mean something else without it."""
    return negates(label) or bool(_CONDITION.search(label))


def says_nothing(label: str) -> bool:
    return bool(_SAYS_NOTHING.fullmatch(label)) and not negates(label)


def is_name(label: str) -> bool:
    return _length(label) <= _LONGEST_NAME


def heads_rules(label: str) -> bool:
    return negates(label) or (is_name(label) and bool(_OF_RULES.search(label)))


def heads_no_rules(label: str) -> bool:
    numbered = re.match(r"\d+[.)] (\w+)", label)
    if numbered and numbered[1].lower() in _VERBS and not is_habit(numbered[1]):
        return True
    return bool(_OF_NO_RULES.search(label)) and not heads_rules(label)


def heads_steps(label: str) -> bool:
    return bool(_STEPS.search(label))


def heads_a_sequence(label: str) -> bool:
    """Whether its items are steps even without numbers."""
    return bool(_IN_ORDER.search(label))


def heads_choices(label: str) -> bool:
    """Whether its items are conditions or alternatives, of which none holds alone."""
    return bool(_CHOICE.search(label))


def is_next_step(text: str) -> bool:
    return bool(_NEXT_STEP.match(text))


def _length(text: str) -> int:
    return len(_WORD.findall(text))


def _is_a_bare_ban(sentence: str) -> bool:
    return bool(re.fullmatch(r"(?i)\W*(?:(?:please|so|just),? )*(?:don.?t|do not|never)\W*", sentence))


def _opens_with_an_order(clause: str) -> bool:
    clause = _ORNAMENT.sub("", clause, count=1)
    verb, _, rest = clause.partition(" ")
    if verb.lower() in _VERBS:
        return bool(rest) and not rest.startswith(("is ", "are ", "-", "—", "("))
    if verb.lower() in _NOUN_OR_VERB:
        return bool(_OBJECT.match(rest))
    return bool(_TERSE_RULE.match(clause))
