"""The report's plots, as matplotlib figures that pyplot knows nothing of."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from graphshift.report import style
from graphshift.report.drawings import least_certain
from graphshift.report.evidence import Evidence, Projection
from graphshift.report.measures import Measures
from graphshift.report.style import SOURCE, TARGET, literal

MAX_SHARES = 12
_MAX_CURVES = 12
_CURVE_POINTS = 500


def draw(evidence: Evidence) -> dict[str, Figure]:
    """Each figure that applies to the run, by name."""
    figures = {}
    if evidence.measures is not None:
        figures["shift"] = shift(evidence.measures)
    figures["class_shares"] = class_shares(evidence.classes, evidence.source_shares, evidence.target_shares)
    if evidence.projection is not None:
        figures["projection"] = projection(evidence.projection, evidence.classes)
    if evidence.history:
        figures["training"] = training(evidence.history)
    if evidence.doubtful[0].graph is not None:
        figures["least_certain"] = least_certain(evidence.doubtful)
    return figures


def shift(measures: Measures, count: int = 6) -> Figure:
    """Both domains' distributions of the columns that moved most."""
    distances, columns = measures.distances(), measures.most_moved(count)
    figure, panels = style.grid(len(columns), 3, 1.75, margin=0.3)
    for panel, column in zip(panels, columns, strict=True):
        sides = measures.source[:, column], measures.target[:, column]
        _histograms(panel, *sides)
        style.title(panel, literal(measures.names[column], 38))
        caption = f"distance {distances[column]:.2f}"
        if any(np.isnan(side).any() for side in sides):
            caption += "; missing {:.0%} and {:.0%}".format(*(np.isnan(side).mean() for side in sides))
        panel.set_xlabel(caption, fontsize=8.5, color=style.MUTED)
        panel.set_yticks([])
        panel.spines["left"].set_visible(False)
    handles = [Patch(color=SOURCE), Patch(color=TARGET)]
    style.legend(figure, handles, ["source", "target"], loc="outside upper right", ncols=2)
    return figure


def _histograms(panel: Axes, ours: np.ndarray, theirs: np.ndarray) -> None:
    """Heights are shares of all examples, so that a column which is mostly missing looks it."""
    pooled = np.concatenate([ours, theirs])
    pooled = pooled[~np.isnan(pooled)]
    values = np.unique(pooled)
    if len(values) <= 8:
        for side, offset, colour in ((ours, -0.2, SOURCE), (theirs, 0.2, TARGET)):
            shares = (side[:, None] == values).sum(axis=0) / len(side)
            panel.bar(np.arange(len(values)) + offset, shares, 0.38, color=colour)
        panel.set_xticks(range(len(values)), [f"{value:.3g}" for value in values])
        return
    low, high = np.quantile(pooled, [0.005, 0.995], method="nearest")
    low, high = (low, high) if low < high else (values[0], values[-1])
    if low > 0 and high > 50 * low:
        edges = np.geomspace(low, high, 25)
        panel.set_xscale("log")
        panel.minorticks_off()
        panel.xaxis.set_major_formatter("{x:g}")
    else:
        edges = np.linspace(low, high, 25)
        if (values == np.round(values)).all() and high - low < 1000 and abs(high) < 1e9:
            step = np.ceil((high - low + 1) / 24)
            edges = np.arange(low - 0.5, high + step, step)
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    for side, colour in ((ours, SOURCE), (theirs, TARGET)):
        shares = np.histogram(np.clip(side[~np.isnan(side)], low, high), edges)[0] / len(side)
        panel.stairs(shares, edges, fill=True, color=colour, alpha=0.35, linewidth=0)
        panel.stairs(shares, edges, color=colour, linewidth=1.3)


def class_shares(classes: list[str], source: np.ndarray, target: np.ndarray) -> Figure:
    """The largest classes' shares among the source's labels, and as estimated for the target."""
    shown = np.sort(np.argsort(-np.maximum(source, target), kind="stable")[:MAX_SHARES])
    figure, (panel,) = style.grid(1, 1, 0.4 * len(shown), margin=0.65)
    handles = []
    for shares, offset, colour in ((source, -0.2, SOURCE), (target, 0.2, TARGET)):
        handles.append(panel.barh(np.arange(len(shown)) + offset, shares[shown], 0.38, color=colour))
        panel.bar_label(handles[-1], fmt="{:.0%}", padding=3, fontsize=8.5, color=style.MUTED)
    panel.set_yticks(range(len(shown)), [literal(classes[i], 28) for i in shown])
    panel.invert_yaxis()
    panel.margins(x=0.08)
    panel.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    style.legend(figure, handles, ["source", "target, estimated"], loc="outside upper right", ncols=2)
    return figure


def projection(points: Projection, classes: list[str]) -> Figure:
    """Both domains before and after adaptation: coloured by domain, and below that by class."""
    figure, panels = style.grid(4, 2, 2.9)
    counts = np.bincount(points.classes[points.classes >= 0], minlength=len(classes))
    shown = np.sort(np.argsort(-counts, kind="stable")[: len(style.CLASS_COLOURS)])
    by_domain = [("source", ~points.in_target, SOURCE, "o"), ("target", points.in_target, TARGET, "^")]
    by_class = [
        (literal(classes[code], 14), points.classes == code, colour, marker)
        for code, colour, marker in zip(shown, style.CLASS_COLOURS, style.CLASS_MARKERS, strict=False)
    ]
    if (rest := ~np.isin(points.classes, shown)).any():
        name = "unlabelled" if len(shown) == len(classes) else "others"
        by_class.append((name, rest, style.FAINT, "o"))
    for pair, groups, key in ((panels[:2], by_domain, "domain"), (panels[2:], by_class, "class")):
        for panel, xy, when in zip(pair, (points.before, points.after), ("Before", "After"), strict=True):
            handles = [
                panel.plot(
                    *xy[rows].T,
                    marker,
                    color=colour,
                    ms=3.8,
                    mew=0,
                    alpha=0.65,
                    zorder=1 + (colour != style.FAINT),
                )[0]
                for _, rows, colour, marker in groups
            ]
            panel.set(xticks=[], yticks=[])
            panel.spines[:].set(visible=True, color=style.FAINT)
            style.title(panel, f"{when}, by {key}")
        names = [group[0] for group in groups]
        style.legend(
            pair[1], handles, names, loc="upper left", bbox_to_anchor=(1, 1), markerscale=2, handletextpad=0.1
        )
    return figure


def training(history: dict[str, list[float]]) -> Figure:
    """Each term of a neural method's loss, epoch by epoch."""
    names = list(history)[:_MAX_CURVES]
    figure, panels = style.grid(
        len(names), len(names) if len(names) <= 4 else 3 if len(names) <= 9 else 4, 1.7
    )
    for panel, name in zip(panels, names, strict=True):
        values = np.asarray(history[name], float)
        epochs = np.arange(0, len(values), max(1, len(values) // _CURVE_POINTS))
        panel.plot(epochs + 1, values[epochs], ".-" if len(epochs) <= 30 else "-", color=SOURCE)
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        panel.yaxis.set_major_locator(MaxNLocator(4))
        panel.set_xlabel("epoch", fontsize=8.5, color=style.MUTED)
        style.title(panel, literal(name, 28))
    return figure
