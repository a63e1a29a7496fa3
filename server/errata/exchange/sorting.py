"""Which parts of a section are rules that stand alone, and which stay together."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from errata.exchange import phrasing
from errata.exchange.importer import titled
from errata.exchange.sections import Chunk, Section, bare
from errata.store.passages import negates

_BOILERPLATE = re.compile(r"This file provides guidance to [^\n]*repository\.?")
_ONLY_INCLUDES = re.compile(r"@[\w~./-]+(?:\s+@[\w~./-]+)*")
_LONGEST_LEAD = 100


@dataclass
class LoneRule:
    line: int
    lead: str
    """What must be said with it: below `Never:`, the words `use var` mean their opposite."""
    text: str
    is_a_list: bool = False
    """Its text is numbered orders, of which none can be the title."""


@dataclass
class _Lead:
    """The label in force, such as `Do not:`."""

    words: str = ""
    typed: str = ""
    """As typed, until it has gone to the rest with some text below it."""
    outer: str = ""
    """The label that it is a part of."""
    is_bare: bool = False
    """Nothing stands below it yet."""

    def followed_by(self, text: str) -> "_Lead":
        outer, typed = self.outer, text
        if self.is_bare:
            outer, typed = self.words[:_LONGEST_LEAD], f"{self.typed}\n\n{text}"
        elif negates(self.words) and phrasing.adds_to_the_above(text) and not phrasing.heads_rules(text):
            outer, typed = self.words[:_LONGEST_LEAD], f"{self.typed}\n\n{text}".lstrip()
        elif negates(outer) and phrasing.heads_rules(text):
            outer = ""
        return _Lead(": ".join(filter(None, (outer, bare(text)))), typed, outer, is_bare=True)


class Sorter:
    """Sorts the blocks of one section into `rules`, which stand alone, and the `rest`, in its order."""

    def __init__(self, section: Section, *, is_plain: bool) -> None:
        self.rules: list[LoneRule] = []
        self.rest: list[str] = []
        self._is_plain = is_plain
        self._heading = "".join(section.headings[-1:])
        self._lead = _Lead()
        self._rule_above: LoneRule | None = None

        blocks = [each for each in section.blocks if not _is_filler(each.text)]
        if _is_one_piece(section.headings, blocks):
            self.rest = [each.text for each in blocks]
        else:
            self._sort(blocks)

    @property
    def _label(self) -> str:
        return self._lead.words or self._heading

    def _sort(self, blocks: Sequence[Chunk]) -> None:
        for index, each in enumerate(blocks):
            is_announced = self._rule_above is not None and phrasing.ends_in_colon(self._rule_above.text)
            if each.kind == "code" or is_announced:
                self._continue(each.text)
            elif each.items:
                self._sort_list(each)
            elif self._is_lead(each.text, blocks[index + 1 : index + 3]):
                self._lead, self._rule_above = self._lead.followed_by(each.text), None
            elif phrasing.continues(each.text) and (self._rule_above or self.rest):
                self._continue(each.text)
            elif negates(self._lead.words):
                # How far the ban reaches is no longer clear.
                for unclear in blocks[index:]:
                    self._keep(unclear.text)
                return
            elif self._lead.is_bare:
                self._keep(each.text)
            else:
                self._sort_paragraph(each)

    def _is_lead(self, text: str, following: Sequence[Chunk]) -> bool:
        if not following:
            return False
        if self._rule_above and not self._rule_above.lead and phrasing.explains(text):
            return False
        if negates(self._lead.words) and not (phrasing.is_label(text) or phrasing.heads_rules(text)):
            # A remark does not end a ban.
            return False
        if following[0].items:
            return phrasing.introduces(text)
        if self._rule_above and phrasing.continues(text):
            return False
        if following[0].kind == "code":
            return bool(following[-1].items) and negates(text) and phrasing.introduces(text)
        return _speaks_for_what_follows(text) or (phrasing.is_label(text) and phrasing.is_name(text))

    def _sort_paragraph(self, paragraph: Chunk) -> None:
        self._lead = _Lead()
        rows = [row.strip() for row in paragraph.text.split("\n")]
        # A file without headings is mostly a few orders, however they are worded.
        if self._is_plain and _is_one_rule_a_line(rows):
            for offset, row in enumerate(rows):
                self._place(paragraph.line + offset, row, is_rule=not phrasing.is_no_rule(row))
        else:
            is_rule = phrasing.is_order(phrasing.first_sentence(paragraph.text))
            is_step = phrasing.is_next_step(paragraph.text)
            self._place(paragraph.line, paragraph.text, is_rule=is_rule and not is_step)

    def _sort_list(self, listing: Chunk) -> None:
        if self._stays_whole(listing):
            self._keep_whole(listing)
        elif self._may_be_steps(listing):
            self._add(LoneRule(listing.line, self._lead.words, listing.text, is_a_list=True))
        else:
            self._sort_items(listing.items)
        # A ban also holds for a list that follows an example.
        if not negates(self._lead.words):
            self._lead = _Lead(outer=self._lead.outer)

    def _stays_whole(self, listing: Chunk) -> bool:
        """Steps, choices, and the fragments that complete a sentence mean nothing apart."""
        lead, texts = self._lead.words, [item.text for item in listing.items]
        if len(lead) > _LONGEST_LEAD or phrasing.heads_choices(lead) or phrasing.heads_no_rules(lead):
            return True
        if any(map(phrasing.is_next_step, texts)) or phrasing.heads_a_sequence(self._label):
            return True
        if any(map(_may_point_either_way, texts[:-1])):
            return True
        if listing.kind == "numbers" and len(texts) > 1:
            habits = sum(phrasing.is_habit(text) or phrasing.is_firm(text) for text in texts)
            are_bans = negates(self._label) and phrasing.is_name(self._label)
            return phrasing.heads_steps(self._label) or not (are_bans or habits > len(texts) * 2 / 3)
        return phrasing.is_order(lead) and not self._are_rules(listing.items)

    def _may_be_steps(self, listing: Chunk) -> bool:
        """Whether numbered rules may be meant in their order."""
        texts = [item.text for item in listing.items]
        if listing.kind != "numbers" or len(texts) == 1 or negates(self._label):
            return False
        if sum(map(phrasing.may_be_a_step, texts)) < len(texts) / 3:
            return False
        return not phrasing.heads_rules(self._label) or any(map(phrasing.leans_on_another, texts))

    def _keep_whole(self, listing: Chunk) -> None:
        lead = self._lead
        if len(lead.typed.split()) > 2 and phrasing.is_order(lead.typed):
            self._add(LoneRule(listing.line, "", f"{lead.typed}\n\n{listing.text}"))
        else:
            self._keep(listing.text)

    def _sort_items(self, items: Sequence[Chunk]) -> None:
        are_rules = self._are_rules(items)
        for number, item in enumerate(items, 1):
            if number < len(items) and _is_label_among_items(item.text):
                self._lead, self._rule_above = self._lead.followed_by(item.text), None
                are_rules = self._are_rules(items[number:])
            elif number > 1 and self._rule_above and phrasing.continues(item.text):
                self._rule_above.text += f"\n- {item.text}"
            elif self._is_rule(item.text, among_rules=are_rules):
                self._place(item.line, item.text, is_rule=True)
            else:
                self._keep_item(item.text)

    def _are_rules(self, items: Sequence[Chunk]) -> bool:
        if phrasing.says_nothing(self._label) or negates(self._label):
            return True
        share = sum(phrasing.is_order(item.text) for item in items) / len(items)
        if phrasing.heads_rules(self._label):
            return share >= 1 / 3
        return share > 1 / 2

    def _is_rule(self, text: str, *, among_rules: bool) -> bool:
        if phrasing.is_no_rule(text):
            return False
        if negates(self._label):
            return True
        if among_rules:
            return not phrasing.is_inventory(text)
        return phrasing.is_habit(text) and phrasing.is_firm(text)

    def _place(self, line: int, text: str, *, is_rule: bool) -> None:
        if is_rule and titled(text)[0]:
            self._add(LoneRule(line, self._lead.words, text))
        else:
            self._keep(text)

    def _add(self, rule: LoneRule) -> None:
        self.rules.append(rule)
        self._rule_above, self._lead.is_bare = rule, False

    def _continue(self, text: str) -> None:
        if self._rule_above:
            self._rule_above.text += f"\n\n{text}"
        else:
            self._keep(text)

    def _keep(self, text: str) -> None:
        if self._lead.typed:
            self.rest.append(self._lead.typed)
        self.rest.append(text)
        self._lead.typed, self._lead.is_bare, self._rule_above = "", False, None

    def _keep_item(self, text: str) -> None:
        bullet = "- " + textwrap.indent(text, "  ").lstrip()
        if self.rest and self.rest[-1].startswith("- ") and not self._lead.typed:
            bullet = f"{self.rest.pop()}\n{bullet}"
        self._keep(bullet)


def _is_filler(text: str) -> bool:
    if not re.search(r"\w", text):
        return not negates(text)
    return bool(_BOILERPLATE.fullmatch(text) or _ONLY_INCLUDES.fullmatch(text))


def _is_one_piece(headings: Sequence[str], blocks: Sequence[Chunk]) -> bool:
    if any(map(phrasing.heads_no_rules, headings)) or any(map(phrasing.is_whole_rule, headings[-1:])):
        return True
    for index, each in enumerate(blocks[1:], 1):
        leads_a_list = index + 1 < len(blocks) and bool(blocks[index + 1].items)
        if each.kind == "paragraph" and not leads_a_list and phrasing.forbids_what_is_above(each.text):
            return True
    return False


def _speaks_for_what_follows(text: str) -> bool:
    return phrasing.forbids_what_follows(text) or phrasing.names_a_ban(text)


def _is_label_among_items(text: str) -> bool:
    return "\n" not in text and phrasing.ends_in_colon(text)


def _may_point_either_way(item: str) -> bool:
    """`Never edit these` may speak of the items below it, or of the one above."""
    return "\n" not in item and phrasing.forbids_what_follows(item) and not phrasing.ends_in_colon(item)


def _is_one_rule_a_line(rows: Sequence[str]) -> bool:
    """Unlike in a wrapped paragraph, no line goes on in the next, and none speaks for the others."""
    if len(rows) == 1:
        return True
    if len({row.endswith((".", "!", "。")) for row in rows}) > 1:
        return False
    for row in rows:
        if row[:1].islower() or row.endswith(",") or phrasing.ends_in_colon(row):
            return False
        if _speaks_for_what_follows(row) or phrasing.is_next_step(row):
            return False
    return True
