"""Whether DeepWalk helps across networks: logistic regression between two cascade sets, with and without."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import graphshift as gs
from graphshift.benchmarks.ego_suites import INFLUENCE_EXAMPLES, cascade_tables
from graphshift.core.errors import collect_notes
from graphshift.features.scaling import Standardiser
from graphshift.features.summaries import summarise


def domain(zip_path, count):
    """Summary columns, standardised within the domain, and labels."""
    links, actions = cascade_tables(zip_path)
    with tempfile.TemporaryDirectory() as scratch, collect_notes():
        data = gs.read(gs.ego_nets(links, scratch, actions=actions, max_samples=count, deepwalk=True).folder)
        table = pd.concat(pd.DataFrame(summarise(chunk)) for chunk in data.X.chunks())
    values = table.to_numpy(float)
    scaled = Standardiser(compress=True).fit(values).transform(values)
    return pd.DataFrame(scaled, columns=table.columns), data.y.astype(int)


def auc(source, target, columns, C):
    model = LogisticRegression(C=C, class_weight="balanced", max_iter=500).fit(source[0][columns], source[1])
    return roc_auc_score(target[1], model.decision_function(target[0][columns]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zips", nargs=2, type=Path, help="two cascades zips")
    parser.add_argument("--quick", action="store_true", help="a tenth of the examples")
    options = parser.parse_args()
    first, second = (
        domain(path, INFLUENCE_EXAMPLES // (10 if options.quick else 1)) for path in options.zips
    )
    everything = list(first[0].columns)
    choices = {"without": [name for name in everything if "deepwalk" not in name], "with": everything}
    print("C      DeepWalk  forth  back   mean AUC")
    for C in (1, 0.003):
        for name, columns in choices.items():
            scores = auc(first, second, columns, C), auc(second, first, columns, C)
            print(f"{C:<6} {name:<9} {scores[0]:.3f}  {scores[1]:.3f}  {np.mean(scores):.3f}")


if __name__ == "__main__":
    main()
