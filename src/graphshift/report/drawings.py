"""Small pictures of single graphs and molecules."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, shortest_path
from scipy.spatial.distance import cdist

from graphshift.core.errors import require
from graphshift.core.graphs import GraphSet
from graphshift.report import style
from graphshift.report.evidence import Doubtful
from graphshift.report.style import literal

MAX_NODES = 100
_MAX_EDGES = 600
_ELEMENT_COLOURS = {"N": "#0072B2", "O": "#D55E00", "S": "#9a6a00", "P": "#9a6a00"}
_HETEROATOM = "#007a59"
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def least_certain(examples: list[Doubtful]) -> Figure:
    """The graphs or molecules on which the model is least sure."""
    figure, panels = style.grid(len(examples), 4, 2.2)
    for panel, example in zip(panels, examples, strict=True):
        graph, remark = example.graph, ""
        assert graph is not None
        if example.smiles is not None and graph.n_nodes <= MAX_NODES:
            draw_molecule(panel, example.smiles)
        else:
            remark = draw_graph(panel, graph)
        panel.set(xticks=[], yticks=[])
        panel.set_aspect("equal", adjustable="datalim")
        panel.margins(0.1)
        panel.spines[:].set(visible=True, color=style.FAINT)
        style.title(panel, literal(f"id {example.id}", 24))
        choices = " or ".join(f"{literal(name, 9)} ({chance:.0%})" for name, chance in example.choices)
        panel.set_xlabel(f"{choices}\n{remark}".strip(), fontsize=8, color=style.MUTED)
    return figure


def draw_graph(panel: Axes, graph: GraphSet) -> str:
    """Draw one graph, or the part nearest its ego or hub if it is large, and say how much is shown."""
    adjacency, nodes = graph.adjacency(), np.arange(graph.n_nodes)
    centre = graph.n_nodes - 1 if graph.ego else int(graph.degrees.argmax())
    if graph.n_nodes > MAX_NODES:
        nodes = breadth_first_order(adjacency, centre, return_predecessors=False)[:MAX_NODES]
    part = adjacency[nodes][:, nodes]
    xy = stress_layout(part)
    edges = np.column_stack(sparse.triu(part).nonzero())
    drawn = edges[np.random.default_rng(0).permutation(len(edges))[:_MAX_EDGES]]
    panel.plot(*_pen_path(xy[drawn]).T, color="#7b8794", linewidth=0.5, zorder=1)
    panel.plot(*xy.T, "o", color=style.SOURCE, ms=4.5 if len(nodes) < 40 else 3, mew=0)
    if graph.ego:
        panel.plot(*xy[nodes == centre].T, "s", color=style.TARGET, ms=6, mew=0)
    totals = {"node": graph.n_nodes, "edge": len(graph.indices) // 2}
    size = ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in totals.items())
    return size if [len(nodes), len(drawn)] == list(totals.values()) else f"part of {size}"


def stress_layout(adjacency: sparse.csr_array, rounds: int = 100) -> np.ndarray:
    """Positions whose distances mimic the graph's, by stress majorisation from classical scaling.

    networkx's equivalent takes seconds on a dozen dense graphs.
    """
    hops = shortest_path(adjacency, directed=False, unweighted=True)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() * 0.75 + 1
    centring = np.eye(len(hops)) - 1 / len(hops)
    values, vectors = np.linalg.eigh(-centring @ hops**2 @ centring / 2)
    xy = (vectors * np.sqrt(np.abs(values)))[:, :-3:-1] + np.random.default_rng(0).normal(
        0, 0.1, (len(hops), 2)
    )
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    solve = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / len(hops))
    for _ in range(rounds):
        pull = weights * hops / np.maximum(cdist(xy, xy), 1e-9)
        xy = solve @ (pull.sum(axis=1, keepdims=True) * xy - pull @ xy)
    return xy


def _pen_path(segments: np.ndarray) -> np.ndarray:
    """Segments as one line with gaps, which makes a far smaller SVG than a line each."""
    return np.concatenate([segments, np.full((len(segments), 1, 2), np.nan)], axis=1).reshape(-1, 2)


def draw_molecule(panel: Axes, smiles: str) -> None:
    """A skeletal formula. RDKit only places the atoms, since its drawing module needs X11 libraries."""
    chem = require("rdkit.Chem", "chem")
    with require("rdkit.rdBase", "chem").BlockLogs():
        molecule = chem.MolFromSmiles(smiles)
        chem.Kekulize(molecule, clearAromaticFlags=True)
        require("rdkit.Chem.rdDepictor", "chem").Compute2DCoords(molecule)
    xy = molecule.GetConformer().GetPositions()[:, :2]
    rings = [set(ring) for ring in sorted(molecule.GetRingInfo().AtomRings(), key=lambda r: abs(len(r) - 6))]
    lines = []
    for bond in molecule.GetBonds():
        ends = [bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()]
        ring = next((xy[list(ring)].mean(axis=0) for ring in rings if ring >= set(ends)), None)
        lines += _bond_lines(xy[ends], round(bond.GetBondTypeAsDouble()), ring)
    panel.add_collection(LineCollection(lines, colors=style.INK, linewidths=0.9, capstyle="round"))
    panel.update_datalim([xy.mean(axis=0) - 3, xy.mean(axis=0) + 3, *xy])
    panel.autoscale_view()
    size = float(np.clip(110 / max(np.ptp(xy, axis=0).max(), 1), 4.5, 9))
    for atom, (x, y) in zip(molecule.GetAtoms(), xy, strict=True):
        symbol, hydrogens, charge = atom.GetSymbol(), atom.GetTotalNumHs(), atom.GetFormalCharge()
        if symbol == "C" and atom.GetDegree() and not charge:
            continue
        text = symbol + "H" * (hydrogens > 0) + str(hydrogens).translate(_SUBSCRIPTS) * (hydrogens > 1)
        text += ("⁺" if charge > 0 else "⁻") * min(abs(charge), 4)
        colour = _ELEMENT_COLOURS.get(symbol, _HETEROATOM)
        blank = {"facecolor": "white", "linewidth": 0, "pad": 0.3}
        label = panel.text(x, y, text, ha="center", va="center", fontsize=size, color=colour, bbox=blank)
        label.set_in_layout(False)


def _bond_lines(ends: np.ndarray, order: int, ring_centre: np.ndarray | None) -> list[np.ndarray]:
    along = ends[1] - ends[0]
    across = np.array([-along[1], along[0]]) * 0.18
    if order == 2 and ring_centre is not None:
        return [ends, ends + 0.2 * (ring_centre - ends)]
    return [ends + step * across for step in {2: (-0.5, 0.5), 3: (-1, 0, 1)}.get(order, (0,))]
