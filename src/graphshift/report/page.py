"""report.html: one page that needs no script and no network."""

import base64
import io
import warnings
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from graphshift.report import figures
from graphshift.report.evidence import Evidence
from graphshift.report.style import shorten

# Text stays text, so the browser's fonts cover every script; fixed ids make the page repeatable.
_SVG: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "graphshift"}


def render(summary: dict[str, Any], evidence: Evidence) -> str:
    """The page for a run, from its summary.json and the evidence gathered for its figures."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("graphshift.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"short": shorten, "percent": _percent, "number": "{:,}".format}
    pictures = {name: _data_url(figure) for name, figure in figures.draw(evidence).items()}
    return environment.get_template("report.html").render(
        run=summary, evidence=evidence, pictures=pictures, max_shares=figures.MAX_SHARES
    )


def _percent(fraction: float | None, digits: int = 0) -> str:
    return "\N{EN DASH}" if fraction is None else f"{fraction:.{digits}%}"


def _data_url(figure: Figure) -> str:
    """The figure as an SVG image, in which a browser runs and fetches nothing."""
    buffer = io.BytesIO()
    with matplotlib.rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()
