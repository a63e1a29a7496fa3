"""Latency against store size, as an SVG file that reads on a light or a dark page."""

import math
from collections.abc import Mapping
from pathlib import Path

from benchmarks.harness import Timing

_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 500, 40, 260
_COLOURS = ("#d1495b", "#00798c")


def draw(curves: Mapping[str, Mapping[int, Timing]], file: Path) -> None:
    sizes = sorted({size for curve in curves.values() for size in curve})
    highest = math.ceil(max(timing.ratio for curve in curves.values() for timing in curve.values()))

    def x(size: int) -> float:
        return _LEFT + (_RIGHT - _LEFT) * math.log(size / sizes[0]) / math.log(sizes[-1] / sizes[0])

    def y(ratio: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * ratio / highest

    def text(left: float, top: float, words: str, anchor: str = "start", colour: str = "#777") -> str:
        return f'<text x="{left:.0f}" y="{top:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = [text(_LEFT, 20, "Prompt hook, as a multiple of the start of bare Python")]
    for step in range(2 * highest + 1):
        parts.append(f'<path d="M{_LEFT} {y(step / 2):.0f}H{_RIGHT}" stroke="#8884"/>')
        parts.append(text(_LEFT - 8, y(step / 2) + 4, f"{step / 2:g} x", "end"))
    parts += (text(x(size), _BOTTOM + 20, f"{size:,}", "middle") for size in sizes)
    parts.append(text((_LEFT + _RIGHT) / 2, _BOTTOM + 42, "records", "middle"))
    for (name, curve), colour in zip(curves.items(), _COLOURS, strict=False):
        points = [(x(size), y(timing.ratio)) for size, timing in curve.items()]
        line = " ".join(f"{left:.0f},{top:.0f}" for left, top in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += (f'<circle cx="{left:.0f}" cy="{top:.0f}" r="4" fill="{colour}"/>' for left, top in points)
        parts.append(text(_RIGHT, _BOTTOM - 30 + 18 * _COLOURS.index(colour), name, "end", colour))
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 540 315" style="font:13px sans-serif">'
    file.write_text("\n".join([opening, *parts, "</svg>\n"]), encoding="utf-8")
