"""The figures as one HTML page, which needs no other file and may load none."""

import base64
import hashlib
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from errata.records.display import details, harmless
from errata.records.masking import mask
from errata.records.record import KINDS, STATUSES
from errata.report.dashboard.figures import Figures
from errata.report.dashboard.trend import COMPARED_WEEKS


def render(figures: Figures, *, sample: bool = False) -> str:
    # A file that was written by hand has never been masked, and a page gets passed around.
    shown = cache(lambda text: harmless(mask(text)))
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        autoescape=True,
        finalize=lambda value: shown(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"day": lambda day: f"{day.day} {day:%b}", "figure": "{:,}".format}
    style, script = _source("page.css"), _source("page.js")
    environment.globals |= vars(figures) | {
        "sample": sample,
        "style": Markup(style),
        "script": Markup(script),
        "policy": Markup(
            f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)};"
            " base-uri 'none'; form-action 'none'"
        ),
        # Ids may be shared, and may hold anything.
        "anchors": {record.file: number for number, record in enumerate(figures.records)},
        "compared": COMPARED_WEEKS,
        "kinds": KINDS,
        "statuses": STATUSES,
        "details": details,
    }
    return environment.get_template("page.html").render()


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
