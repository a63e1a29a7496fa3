"""The figures as one HTML page, which needs no other file and may load none."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from errata.records.display import details, shortened, visible
from errata.records.masking import mask
from errata.records.record import KINDS, STATUSES, Record
from errata.report.dashboard.figures import Figures
from errata.report.dashboard.trend import COMPARED_WEEKS

_TITLE = 110


def render(figures: Figures, *, sample: bool = False) -> str:
    # A file that was written by hand has never been masked, and a page gets passed around.
    shown = cache(lambda text: visible(mask(text)))
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        autoescape=True,
        finalize=lambda value: shown(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "day": lambda day: f"{day.day} {day:%b}",
        "figure": "{:,}".format,
        "short": _short,
        "as_written": _as_written,
    }
    style, script = _source("page.css"), _source("page.js")
    environment.globals |= vars(figures) | {
        "sample": sample,
        "style": Markup(style),
        "script": Markup(script),
        "policy": Markup(
            f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)};"
            " base-uri 'none'; form-action 'none'"
        ),
        "anchors": _anchors(figures.records),
        "compared": COMPARED_WEEKS,
        "kinds": KINDS,
        "statuses": STATUSES,
        "details": details,
    }
    return environment.get_template("page.html").render()


def _anchors(records: Sequence[Record]) -> dict[str, str]:
    """By file, and the same each time that the page is written. Ids may be shared, and may hold anything."""
    uses = Counter(record.id for record in records)
    anchors = {}
    for record in records:
        name = record.id if uses[record.id] == 1 else record.file
        anchors[record.file] = "record-" + hashlib.sha256(ascii(name).encode()).hexdigest()[:12]
    return anchors


def _short(text: str, length: int = _TITLE) -> str:
    # Masked before it is cut, since half a secret has no shape.
    return shortened(mask(text), length)


def _as_written(value: object) -> Markup:
    """A check's value is not masked: one that catches secrets looks like one, and has to be read exactly."""
    if isinstance(value, tuple):
        value = "\n".join(map(str, value))
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=dict)
    return escape(visible(text))


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
