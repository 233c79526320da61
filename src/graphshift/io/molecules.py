"""SMILES as graphs of heavy atoms, through RDKit."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from graphshift.core.errors import quote, require
from graphshift.core.graphs import GraphSet, Labels
from graphshift.io.limits import MAX_SMILES

# The bits of RDKit's feature invariants, which are the pharmacophore roles of FCFP fingerprints.
_ROLES = {"donor": 1, "acceptor": 2, "halogen": 8, "basic": 16, "acidic": 32}
_COUNTS = ("formal charge", "heavy neighbours", "hydrogens", "aromatic", "in ring")
ATTRIBUTES = (*_COUNTS, *_ROLES, "logP", "polar area")
_BONDS = {1.0: "single", 1.5: "aromatic", 2.0: "double", 3.0: "triple"}
_ATOM = r"\[\d*[A-Za-z][\w@+:-]*\]|Cl|Br|[BCNOPSFIbcnops]"
_SMILES = re.compile(rf"(?:{_ATOM})(?:{_ATOM}|[\d()=#%/\\.:*-])*+")
_UNMISTAKABLE = re.compile(r"[Cc]\d?\(|[CN][=#]|c1c|\[[CNOn][@H+-]")


def look_like_smiles(cells: Sequence[str], share: float, named: bool = False) -> bool:
    """Whether this share of the cells is made of SMILES symbols.

    Unless the column's name says SMILES, some must show a branch, a multiple bond or an aromatic ring:
    codes such as C12 and BBB are made of the same symbols.
    """
    filled = [cell for cell in cells if cell]
    fitting = [cell for cell in filled if _SMILES.fullmatch(cell)]
    enough = bool(fitting) and len(fitting) >= share * len(filled)
    return enough and (named or any(map(_UNMISTAKABLE.search, fitting)))


def molecule_graphs(smiles: Iterable[str]) -> tuple[GraphSet, dict[int, str]]:
    """The molecules that parse, and why each other position does not.

    Asking RDKit about every atom and bond would take most of the time. Its connectivity invariant covers
    element, hydrogens, charge and ring membership, so one atom is looked at for each distinct invariant.
    """
    chem = require("rdkit.Chem", "chem")
    descriptors = require("rdkit.Chem.rdMolDescriptors", "chem")
    settings = chem.SmilesParserParams()
    settings.parseName = False  # Otherwise "CC O" would pass as ethane named O.
    failures: dict[int, str] = {}
    kinds: dict[int, tuple[str, int, int, bool]] = {}
    atoms: list[int] = []
    sizes, edges, orders = [], [np.zeros((2, 0), np.int64)], [np.zeros(0)]
    chemistry = [np.zeros((3, 0), np.float32)]
    with require("rdkit.rdBase", "chem").BlockLogs():
        for position, text in enumerate(smiles):
            readable = 0 < len(text) <= MAX_SMILES and text.isascii() and text.isprintable()
            molecule = chem.MolFromSmiles(text, settings) if readable else None
            if molecule is None or not molecule.GetNumAtoms():
                failures[position] = _reason(text)
                continue
            invariants = descriptors.GetConnectivityInvariants(molecule)
            for invariant in set(invariants).difference(kinds):
                atom = molecule.GetAtomWithIdx(invariants.index(invariant))
                kinds[invariant] = (
                    atom.GetSymbol(),
                    atom.GetTotalNumHs(includeNeighbors=True),
                    atom.GetFormalCharge(),
                    atom.IsInRing(),
                )
            ends, order = _bonds(chem, molecule)
            edges.append(ends + len(atoms))
            orders.append(order)
            sizes.append(len(invariants))
            atoms += invariants
            chemistry.append(_chemistry(descriptors, molecule))
    parts = np.hstack(edges), np.concatenate(orders), np.hstack(chemistry)
    return _pack(sizes, np.array(atoms, np.int64), kinds, *parts), failures


def _chemistry(descriptors: Any, molecule: Any) -> np.ndarray:
    """Three rows: each atom's roles as bits, and its parts of Crippen's logP and of the polar surface."""
    log_p = [part for part, _ in descriptors._CalcCrippenContribs(molecule)]
    rows = descriptors.GetFeatureInvariants(molecule), log_p, descriptors._CalcTPSAContribs(molecule)
    return np.array(rows, np.float32)


def _reason(text: str) -> str:
    if len(text) > MAX_SMILES:
        return f"the SMILES is longer than {MAX_SMILES:,} characters"
    return f"the SMILES {quote(text)} does not parse" if text else "the SMILES is empty"


def _bonds(chem: Any, molecule: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each bond in both directions, as a (2, n) array, and the bond orders."""
    matrix = chem.GetAdjacencyMatrix(molecule, useBO=True)
    ends = matrix.nonzero()
    if len(ends[0]) != 2 * molecule.GetNumBonds():  # Dative and zero-order bonds lack an entry.
        plain = chem.GetAdjacencyMatrix(molecule, force=True)
        matrix, ends = np.minimum(matrix, matrix.T), plain.nonzero()
    return np.array(ends), matrix[ends]


def _pack(
    sizes: list[int],
    atoms: np.ndarray,
    kinds: dict[int, tuple[str, int, int, bool]],
    edges: np.ndarray,
    orders: np.ndarray,
    chemistry: np.ndarray,
) -> GraphSet:
    invariants, kind = np.unique(atoms, return_inverse=True)
    described = [kinds[invariant] for invariant in invariants]
    aromatic = np.zeros(len(atoms), np.int64)
    aromatic[edges[0, orders == 1.5]] = 1
    used, codes = np.unique(2 * kind + aromatic, return_inverse=True)
    atom_labels = Labels.of([_atom_label(*described[i // 2], bool(i % 2)) for i in map(int, used)])
    distinct, bond = np.unique(orders, return_inverse=True)
    hydrogens, charge, ring = np.array([row[1:] for row in described], float).reshape(-1, 3)[kind].T
    degree = np.bincount(edges[0], minlength=len(atoms))
    roles = [chemistry[0].astype(np.uint8) & bit > 0 for bit in _ROLES.values()]
    once = edges[0] < edges[1]
    return GraphSet.from_edges(
        sizes,
        edges.T[once],
        node_labels=atom_labels.take(codes),
        edge_labels=Labels.of([_BONDS.get(order, "other") for order in distinct]).take(bond[once]),
        attributes=np.column_stack([charge, degree, hydrogens, aromatic, ring, *roles, *chemistry[1:]]),
        attribute_names=ATTRIBUTES,
    )


def _atom_label(element: str, hydrogens: int, charge: int, ring: bool, aromatic: bool) -> str:
    return f"{element}:H{hydrogens}" + (":aromatic" if aromatic else ":ring" if ring else "")
