"""An instruction file as records: one for each rule, and context for the rest, by its main sections."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from errata.exchange import block, phrasing
from errata.exchange.importer import Include, Item, titled
from errata.exchange.page import Page
from errata.exchange.sections import Section, sections
from errata.exchange.sorting import LoneRule, Sorter
from errata.records.record import Record, plain
from errata.store.passages import includes, negates

# A rule's line is cut short, and has to get to the rule.
_LONGEST_LABEL = 60
# As much as an agent is shown of one record.
_LONGEST_CONTEXT = 1400
_ORNAMENT = re.compile(r"^[^\w`\"'(\[@./]*(?:\d+[.)] )?")


@dataclass(frozen=True)
class _Leftover:
    """What is no rule in one section."""

    section: Section
    text: str


def split(page: Page, pattern: Record, name: str) -> Iterator[Item | Include]:
    """Each record is a copy of `pattern` with its own words. `name` is the file's."""
    lines = list(page.lines)
    for index in block.find(lines) or ():
        lines[index] = ""
    found = sections(lines)
    parts: list[Item | Include] = []
    leftovers = []
    parents = {section.headings[:-1] for section in found}
    for section in found:
        parts += _includes(section)
        sorter = Sorter(section, is_plain=len(found) == 1)
        if section.headings and phrasing.is_whole_rule(section.headings[-1]):
            rule = LoneRule(section.line, "", "\n\n".join([section.headings[-1], *sorter.rest]))
            parts.append(_rule(rule, section.headings[:-1], pattern))
        elif sorter.rest or (section.headings not in parents and _is_only_a_heading(section)):
            leftovers.append(_Leftover(section, "\n\n".join(sorter.rest)))
        for rule in sorter.rules:
            if rule.is_a_list:
                parts.append(_list_of_rules(rule, _headings_of(section), pattern, name))
            else:
                parts.append(_rule(rule, _headings_of(section), pattern))
    parts += (_context(group, pattern, name) for group in _grouped(leftovers))
    for part in sorted(parts, key=lambda part: part.line):
        yield replace(part, line=page.first_line + part.line)


def _headings_of(section: Section) -> Sequence[str]:
    """Right above a rule, a title that is more than a name may matter: `Things that break production`."""
    if not section.headings and len(section.title.split()) > 2:
        return [section.title]
    return section.headings


def _is_only_a_heading(section: Section) -> bool:
    """A step or an order may be all in its heading. An empty `## Notes` says nothing."""
    heading = "".join(section.headings[-1:])
    return not section.blocks and (phrasing.is_next_step(heading) or phrasing.is_order(heading))


def _includes(section: Section) -> Iterator[Include]:
    for each in section.blocks:
        if each.kind != "code":
            yield from (Include(each.line, path) for path in includes(each.text))


def _rule(rule: LoneRule, headings: Sequence[str], pattern: Record) -> Item:
    trail = _telling(headings)
    labels = _telling([*trail, rule.lead])
    words, text = titled(rule.text)
    record = replace(
        pattern,
        kind="rule",
        title=": ".join([*_shortened(labels, _LONGEST_LABEL), words]),
        text=textwrap.dedent(text).strip(),
        when=(*pattern.when, " > ".join(trail)),
    )
    identity = "\n".join((*record.paths, plain(": ".join([*labels, words])), plain(record.text)))
    if any(map(phrasing.governs, labels)):
        return Item(record, identity, rule.line)
    return Item(record, identity, rule.line, bare_title=words)


def _list_of_rules(rule: LoneRule, headings: Sequence[str], pattern: Record, name: str) -> Item:
    """Its title ends in a colon, so that the line which the agent sees of it goes on with the list."""
    trail = _telling(headings)
    labels = _telling([*trail, rule.lead])
    text = textwrap.dedent(rule.text).strip()
    when = (*pattern.when, " > ".join(trail))
    title = ": ".join(_shortened(labels, _LONGEST_LABEL))
    record = replace(pattern, kind="rule", title=f"{title}:", text=text, when=when)
    if not title:
        # These words are ours, so they cannot be looked for in the source.
        record = replace(record, title=f"From {name}:", quote=text)
    return Item(record, "\n".join((*record.paths, plain(": ".join(labels)), plain(text))), rule.line)


def _grouped(leftovers: Sequence[_Leftover]) -> list[list[_Leftover]]:
    """The parts of one main section stay together, as far as they fit."""
    groups: list[list[_Leftover]] = []
    for leftover in leftovers:
        if groups and groups[-1][0].section.headings[:1] == leftover.section.headings[:1]:
            is_introduced = groups[-1][-1].text.endswith(":")
            if is_introduced or sum(len(each.text) for each in (*groups[-1], leftover)) <= _LONGEST_CONTEXT:
                groups[-1].append(leftover)
                continue
        groups.append([leftover])
    return groups


def _context(group: Sequence[_Leftover], pattern: Record, name: str) -> Item:
    first = group[0].section
    shared = first.headings
    while any(each.section.headings[: len(shared)] != shared for each in group):
        shared = shared[:-1]
    pieces = []
    for each in group:
        if own := each.section.headings[len(shared) :]:
            pieces.append(f"**{': '.join(own)}**")
        pieces.append(each.text)
    labels = _telling([first.title, *shared])
    record = replace(
        pattern,
        kind="context",
        always=False,
        title=": ".join(_shortened(labels, 2 * _LONGEST_LABEL)) or f"From {name}",
        text="\n\n".join(filter(None, pieces)),
    )
    identity = "\n".join((*record.paths, plain(": ".join(_telling(shared))), plain(record.text)))
    return Item(record, identity, first.line)


def _telling(labels: Sequence[str]) -> list[str]:
    return [label for label in labels if not phrasing.says_nothing(label)]


def _shortened(labels: Sequence[str], room: int) -> list[str]:
    """Without ornaments, and without the outer headings that do not fit, unless they change the meaning."""
    kept = [_without_ornament(label) for label in labels]
    for label in kept[:-1]:
        if len(": ".join(kept)) > room and not phrasing.governs(label):
            kept.remove(label)
    return kept


def _without_ornament(label: str) -> str:
    words = _ORNAMENT.sub("", label)
    # A cross may be all that says `do not`.
    if negates(label) and not negates(words):
        return label
    return words or label
