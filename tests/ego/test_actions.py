import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphshift import InputError
from graphshift.cli import main

EVE, FAY = "eve | song", "fay | song"


def extended(actions, *rows):
    return pd.concat([actions, pd.DataFrame(rows, columns=actions.columns)], ignore_index=True)


def random_tables(seed, users=120, count=500):
    rng = np.random.default_rng(seed)
    graph = nx.relabel_nodes(nx.barabasi_albert_graph(users, 4, seed=seed), str)
    drawn = {
        "user": rng.integers(users, size=count).astype(str),
        "item": rng.choice(list("abcdefghijkl"), count),
    }
    return graph, nx.to_pandas_edgelist(graph), pd.DataFrame(drawn | {"time": rng.integers(12, size=count)})


def test_labels_and_active_neighbours(build, links, actions):
    folder = build(links, actions=actions)
    assert folder.labels == {EVE: 1, FAY: 0}
    assert folder.active(EVE) == folder.active(FAY) == ["ann", "bob", "cat"]
    nodes = folder.nodes(EVE)
    assert sorted(nodes.index) == ["ann", "bob", "cat", "dan", "eve", "fay", "gus"]
    assert list(nodes.index[:3]) == ["ann", "bob", "cat"] and nodes.index[-1] == "eve"


def test_ego_net_features(build, links, actions):
    ego = build(links, actions=actions).nodes(EVE).loc["eve"]
    names = ["active neighbours", "active share", "active density", "active components"]
    assert ego[names].tolist() == pytest.approx([3, 3 / 4, 1 / 3, 2])


def test_network_features_are_those_of_the_whole_network(build):
    graph, links, actions = random_tables(0)
    folder = build(links, actions=actions, max_samples=4)
    nodes = folder.nodes(folder.data.ids[0])
    hubs, authorities = nx.hits(graph)
    expected = {
        "rarity": {user: 1 / degree for user, degree in graph.degree},
        "clustering": nx.clustering(graph),
        "pagerank": nx.pagerank(graph, tol=1e-10),
        "hub": hubs,
        "authority": authorities,
        "eigenvector": nx.eigenvector_centrality_numpy(graph),
        "coreness": nx.core_number(graph),
    }
    for name, values in expected.items():
        assert nodes[name].tolist() == pytest.approx([values[user] for user in nodes.index], rel=1e-4), name


@pytest.mark.parametrize("seed", range(3))
def test_pairs_follow_the_definition(build, seed):
    graph, links, actions = random_tables(seed)
    first = actions.groupby(["user", "item"])["time"].min().to_dict()
    expected = {}
    for user in graph:
        for item in set(actions["item"]):
            own = first.get((user, item), np.inf)
            active = sorted(friend for friend in graph[user] if first.get((friend, item), np.inf) < own)
            if len(active) >= 3:
                expected[f"{user} | {item}"] = int(own < np.inf), active
    labelled, pending = build(links, actions=actions), build(links, actions=actions, pending=True)
    positives = {id for id, (label, _) in expected.items() if label}
    assert {id for id, label in labelled.labels.items() if label} == positives
    assert len(labelled.data) == min(4 * len(positives), len(expected))
    assert set(pending.data.ids) == expected.keys() - positives and pending.data.y is None
    for folder in (labelled, pending):
        for id in folder.data.ids[::7]:
            assert folder.active(id) == expected[id][1]


def test_a_positive_is_exactly_what_was_knowable_just_before_it(build):
    """Erasing the ego's action and all later ones changes no node, edge or feature of its example."""
    _, links, actions = random_tables(3)
    whole = build(links, actions=actions)
    times = actions.groupby(actions["user"] + " | " + actions["item"])["time"].min()
    before = build(links, actions=actions[actions["time"] < 8], pending=True)
    ids = [id for id, label in whole.labels.items() if label and times[id] == 8]
    assert len(ids) > 3
    for id in ids:
        assert whole.content(id) == before.content(id)


def test_unknown_users_are_noted_and_change_nothing(build, links, actions):
    folder = build(links, actions=extended(actions, ("zoe", "song", 9), ("zoe", "film", 0)))
    assert folder.files() == build(links, actions=actions).files()
    assert "'zoe'" in folder.notes


def test_the_earliest_of_repeated_actions_counts(build, links, actions):
    folder = build(links, actions=extended(actions, ("eve", "song", 9), ("ann", "song", 8))[::-1])
    assert folder.files() == build(links, actions=actions).files()
    assert "repeated actions" in folder.notes


def test_a_neighbour_who_acts_at_the_same_time_is_not_active(build, links, actions):
    assert build(links, actions=actions.assign(time=[1, 2, 3, 4, 4])).active(EVE) == ["ann", "bob", "cat"]


def test_a_user_who_acted_too_early_is_no_example(build, links, actions):
    assert build(links, actions=extended(actions, ("fay", "song", 3))).labels == {EVE: 1}


def test_order_direction_and_repeats_of_links_make_no_difference(build, links, actions):
    swapped = links.rename(columns={"source": "target", "target": "source"})
    messy = pd.concat([swapped[::-1], links[:3], pd.DataFrame({"source": ["eve"], "target": ["eve"]})])
    assert build(messy, actions=actions).files() == build(links, actions=actions).files()


@pytest.mark.parametrize(
    "times",
    [
        ["8", "9", "10", "11.5", "100"],
        [str(1_700_000_000_000_000_000 + i) for i in range(5)],
        ["2023-12-31", "2024-01-02", "2024-01-02 09:30", "2024-01-02T09:30:01", "2024-02-01"],
        [
            f"2024-01-01T{clock}"
            for clock in ("12:00+05:00", "08:00Z", "11:00+02:00", "05:00-05:00", "11:00Z")
        ],
        ["28/12/2023", "29/12/2023", "31/12/2023", "01/01/2024", "13/01/2024"],
    ],
)
def test_times_as_numbers_or_dates(build, links, actions, tmp_path, times):
    actions.assign(time=times).to_csv(tmp_path / "actions.csv", index=False)
    assert build(links, actions=tmp_path / "actions.csv").files() == build(links, actions=actions).files()


def test_ids_stay_text(build, links, actions, tmp_path):
    names = {"ann": "007", "bob": "7", "cat": "NA", "eve": "=1+1", "fay": "Zoe\u0308, F"}
    links.replace(names).to_csv(tmp_path / "links.csv", index=False)
    actions.replace(names).to_csv(tmp_path / "actions.csv", index=False)
    folder = build(tmp_path / "links.csv", actions=tmp_path / "actions.csv")
    assert folder.labels == {"=1+1 | song": 1, "Zoë, F | song": 0}
    assert folder.active("=1+1 | song") == ["007", "7", "NA"]
    assert not pd.read_csv(folder.path / "examples.csv")["user"].str.startswith("=").any()


def test_links_without_a_header_keep_their_first_row(build, links, actions, tmp_path):
    links.to_csv(tmp_path / "links.csv", index=False, header=False)
    assert build(tmp_path / "links.csv", actions=actions).files() == build(links, actions=actions).files()


def test_a_limit_keeps_a_quarter_positive_and_the_seed_decides_which(build):
    _, links, actions = random_tables(0)
    one, again, other = (build(links, actions=actions, max_samples=40, seed=seed) for seed in (1, 1, 2))
    assert len(one.data) == 40 and one.data.y.sum() == 10
    assert one.files() == again.files() and list(one.data.ids) != list(other.data.ids)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"time": 1}, {}, "no usable example.*--pending"),
        ({}, {"min_active": 5, "pending": True}, "no usable example"),
        ({"user": list("12345")}, {}, "no user who acted is in the network"),
        ({"time": [1, 2, None, 4, 5]}, {}, "row 3 has no time"),
        ({"time": ["1", "2", "3", "soon", "5"]}, {}, "'soon' in data row 4"),
        ({"item": ["a", "a", "a", "a", None]}, {}, "row 5 has no item"),
        ({}, {"label": "y"}, "do not go with --actions"),
        ({}, {"max_samples": 0}, "at least 1"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(build, links, actions, tmp_path, change, options, message):
    with pytest.raises(InputError, match=message):
        build(links, actions=actions.assign(**change), **options)
    assert not list(tmp_path.iterdir())


def test_command(links, actions, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    links.to_csv("links.csv", index=False)
    actions.to_csv("actions.csv", index=False)
    command = ["ego-nets", "links.csv", "--actions", "actions.csv", "--out", "egos"]
    assert main(command) == 0
    assert "2 ego networks" in capsys.readouterr().out
    assert main([*command, "--pending"]) == 2
    assert main([*command, "--pending", "--overwrite"]) == 0
    assert pd.read_csv("egos/examples.csv", keep_default_na=False).to_numpy().tolist() == [
        [FAY, "fay", "song", ""]
    ]
