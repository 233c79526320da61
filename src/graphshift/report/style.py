"""The look that all figures share, set on each figure and never globally."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

# Okabe and Ito's palette, which colour-blind readers can tell apart. Shapes repeat what colours say.
SOURCE, TARGET = "#0072B2", "#E69F00"
CLASS_COLOURS = ("#009E73", "#000000", "#D55E00", "#56B4E9", "#CC79A7", "#F0E442")
CLASS_MARKERS = ("o", "^", "s", "D", "v", "P")
INK, MUTED, FAINT = "#1f2933", "#5b6673", "#c9cfd6"
WIDTH = 9.0


def shorten(value: object, limit: int = 80) -> str:
    """A user's text on one line of bounded length, with nothing in it that SVG forbids."""
    text = "".join(char if char.isprintable() else " " for char in str(value)[: limit + 1])
    return text if len(text) <= limit else text[: limit - 1] + "…"


def literal(value: object, limit: int) -> str:
    """`shorten`, for matplotlib, which would read text between dollar signs as a formula."""
    return shorten(value, limit).replace("$", r"\$")


def grid(count: int, columns: int, row_height: float, margin: float = 0.0) -> tuple[Figure, list[Axes]]:
    """A figure as wide as the page, with `count` panels."""
    rows = -(-count // columns)
    figure = Figure(
        figsize=(WIDTH, rows * row_height + margin), layout=ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.08)
    )
    panels = [figure.add_subplot(rows, columns, i + 1) for i in range(count)]
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.spines[["left", "bottom"]].set_color(FAINT)
        panel.tick_params(color=FAINT, labelcolor=MUTED, labelsize=8.5)
    return figure, panels


def title(panel: Axes, text: str) -> None:
    panel.set_title(text, loc="left", fontsize=9.5, color=INK)


def legend(owner: Figure | Axes, handles: list[Any], names: list[str], **placement: Any) -> None:
    owner.legend(handles, names, frameon=False, fontsize=9, labelcolor=INK, **placement)
