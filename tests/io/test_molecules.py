import numpy as np
import pandas as pd
import pytest

from graphshift import InputError, read
from graphshift.io.molecules import molecule_graphs
from graphshift.io.read import read_chunks

Chem = pytest.importorskip("rdkit.Chem")


def assert_as_rdkit(smiles):
    """Compare with asking RDKit about each atom and bond."""
    graphs, failures = molecule_graphs(smiles)
    molecules = [Chem.MolFromSmiles(text) for i, text in enumerate(smiles) if i not in failures]
    atoms = [atom for molecule in molecules for atom in molecule.GetAtoms()]
    expected = [
        (a.GetFormalCharge(), a.GetDegree(), a.GetTotalNumHs(True), a.GetIsAromatic(), a.IsInRing())
        for a in atoms
    ]
    np.testing.assert_array_equal(graphs.attributes[:, :5], expected)
    elements = [graphs.node_labels.names[code].partition(":")[0] for code in graphs.node_labels.codes]
    assert elements == [atom.GetSymbol() for atom in atoms]
    assert graphs.edge_counts.tolist() == [molecule.GetNumBonds() for molecule in molecules]


def test_unusual_molecules():
    assert_as_rdkit(["[2H]O[2H]", "[Na+].[Cl-]", "N->[Pt](Cl)(Cl)<-N", "c1cc[nH]c1", "C~C", "[13CH4]", "*C"])


def test_real_molecules(data):
    assert_as_rdkit(pd.read_csv(data / "molecules" / "BBBP.csv")["smiles"].tolist())


def test_atoms_carry_their_roles_and_their_parts_of_log_p_and_polar_area():
    from rdkit.Chem import rdMolDescriptors

    smiles = "ClCCN(C)Cc1ccccc1C(=O)O"
    graphs, molecule = molecule_graphs([smiles])[0], Chem.MolFromSmiles(smiles)
    atoms = pd.DataFrame(graphs.attributes, columns=graphs.attribute_names)
    roles = {role: np.flatnonzero(atoms[role]).tolist() for role in atoms.loc[:, "donor":"acidic"]}
    assert roles == {"donor": [14], "acceptor": [3, 13], "halogen": [0], "basic": [3], "acidic": [12]}
    log_p = rdMolDescriptors.CalcCrippenDescriptors(molecule, includeHs=False)[0]
    totals = atoms[["logP", "polar area"]].sum().tolist()
    assert totals == pytest.approx([log_p, rdMolDescriptors.CalcTPSA(molecule)], abs=1e-4)


def test_atom_and_bond_labels(write):
    data = read(write("m.csv", "weight,SMILES,label\n45,OC=O,1\n78,c1ccccc1,0\n"))
    atoms, bonds = (
        [found.names[i] for i in found.codes] for found in (data.X.node_labels, data.X.edge_labels)
    )
    assert atoms == ["O:H1", "C:H1", "O:H0"] + ["C:H1:aromatic"] * 6
    assert bonds == ["single", "single", "double", "double"] + ["aromatic"] * 12
    assert "'weight'" in data.notes[0]


def test_rows_that_do_not_parse_are_counted_and_named(write, small_chunks, capfd):
    path = write("m.csv", "smiles,label\nC1CC,1\n,0\nCC O,1\nCé,0\nCCO,1\nxyz,0\nCN,0\n")
    data = read(path)
    assert (list(data.ids), list(data.y), list(data.smiles)) == (["4", "6"], [1, 0], ["CCO", "CN"])
    assert [row.position for row in data.skipped] == [0, 1, 2, 3, 5]
    assert data.X.sizes.tolist() == [3, 2] and "5 of 7" in data.notes[0]
    assert [len(chunk) for chunk in read_chunks(path)] == [0, 2]
    assert capfd.readouterr().err == ""


def test_no_molecule_at_all(write):
    with pytest.raises(InputError, match="'xyz' does not parse"):
        read(write("m.csv", "smiles\nxyz\n"))


@pytest.mark.parametrize(
    "text",
    [
        "smiles\nCC(=O)O\nCCO\n",
        "CC(=O)O\nCCO\n",
        "canonical_smiles\nCCCC\nCCO\n",
        "name,mol\nacid,CC(=O)O\nalcohol,CCO\n",
        "CC(=O)O acid\nCCO alcohol\n",
        ",smiles\n0,CC(=O)O\n1,CCO\n",
    ],
)
def test_the_column_is_found(write, text):
    assert read(write("m.smi", text)).X.sizes.tolist() == [4, 3]


def test_codes_made_of_the_same_letters_are_not_molecules(write):
    assert read(write("t.csv", "rating,room,x\nBBB,C12,1\nCCC,B11,2\n")).X.shape == (2, 3)
