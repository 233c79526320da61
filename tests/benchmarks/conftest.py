import pandas as pd
import pytest

from tests.examples import blobs


@pytest.fixture
def labs(tmp_path):
    """Two labelled tables of the user's own."""
    paths = [tmp_path / "=a_1.csv", tmp_path / "b.csv"]
    for seed, path in enumerate(paths):
        X, y = blobs(80, 2, spread=2, shift=seed, seed=seed)
        pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv(path, index=False)
    return paths
