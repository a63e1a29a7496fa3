"""YAML's anchors, which a program writes when a list occurs twice: `paths: &id001`, then `paths: *id001`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from errata.records.document import MAX_HEADER, Unreadable
from errata.records.header import Entry, entries, without_bullet
from errata.records.values import indent, untabbed

MAX_ANCHORS = 20

_ANCHOR = re.compile(r"(?P<key>[\s-]*\w+:) +&(?P<name>[\w-]+)(?P<value> .*|)")
_ALIAS = re.compile(r"(?P<key>[\s-]*\w+:) +\*(?P<name>[\w-]+)\s*")


def spelled_out(header: Sequence[Entry], lines: Sequence[str]) -> list[Entry]:
    """The entries with each alias replaced by its value, one level deep, and within the header's limit."""
    values = _anchored_values(lines)
    if not values:
        return list(header)
    room, found = MAX_HEADER, []
    for entry in header:
        expanded: list[str] = []
        for line in (f"key:{entry.lines[0]}", *entry.lines[1:]):
            replacement = _expanded(line, values)
            room -= sum(map(len, replacement))
            if room < 0:
                raise Unreadable(entry.line_number, "its aliases make the header larger than 64 KB")
            expanded += replacement
        found.append(replace(entry, lines=(expanded[0].removeprefix("key:"), *expanded[1:])))
    return found


def _anchored_values(lines: Sequence[str]) -> dict[str, Sequence[str]]:
    """Of the anchors that are used: elsewhere, `&name` is text."""
    used = {alias["name"] for alias in map(_ALIAS.fullmatch, lines) if alias}
    values: dict[str, Sequence[str]] = {}
    for index, line in enumerate(lines):
        anchor = _ANCHOR.fullmatch(line)
        if not anchor or anchor["name"] in values or (anchor["value"].strip() and anchor["name"] not in used):
            continue
        if len(values) == MAX_ANCHORS:
            break
        block = [without_bullet(untabbed(anchor["key"] + anchor["value"]))]
        for below in lines[index + 1 :]:
            if below.strip() and indent(below) < indent(block[0]):
                break
            block.append(below)
        for entry in entries(block, range(len(block)))[:1]:
            values[anchor["name"]] = entry.lines
    return values


def _expanded(line: str, values: Mapping[str, Sequence[str]]) -> list[str]:
    if (anchor := _ANCHOR.fullmatch(line)) and anchor["name"] in values:
        return [anchor["key"] + anchor["value"]]
    if (alias := _ALIAS.fullmatch(line)) and alias["name"] in values:
        first, *rest = values[alias["name"]]
        margin = " " * len(alias["key"])
        return [alias["key"] + first, *(margin + below for below in rest)]
    return [line]
