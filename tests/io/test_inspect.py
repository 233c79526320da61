import json

import networkx as nx

from graphshift import read
from graphshift.cli.inspect import command
from graphshift.workflows.inspect import inspect

SOURCE = "id,x,town,label\na,1,Bern,yes\nb,,Oslo,no\nc,0,Bern,\n"


def test_one_table(write, capsys):
    command(str(write("s.csv", SOURCE)))
    printed = " ".join(capsys.readouterr().out.split())
    assert "examples 3" in printed and "classes 2, from 'label': no (1), yes (1) no label 1" in printed
    assert "numbers 'x' categories 'town' missing values x (1)" in printed


def test_shared_rows_and_new_classes(write):
    target = write("t.csv", "TOWN,X,label\noslo,,NO\nBern,1.0,maybe\nOslo,0,yes\n")
    comparison = inspect(write("s.csv", SOURCE), target).comparison
    assert (comparison.problem, comparison.shared, comparison.new_classes) == (None, 2, ["maybe"])


def test_files_that_do_not_fit(write, write_tu, capsys):
    source = write("s.csv", SOURCE)
    command(str(source), str(write("t.csv", "x,city\n1,Bern\n")))
    assert "do not fit together: the columns do not match" in capsys.readouterr().out
    assert "graphs" in inspect(source, write_tu()).comparison.problem


def test_shared_graphs_whatever_their_node_order(write):
    sets = [nx.path_graph(4), nx.cycle_graph(4)], [nx.Graph([(1, 2), (0, 3), (3, 1)]), nx.star_graph(3)]
    paths = [
        write(f"{i}.jsonl", "\n".join(json.dumps(nx.node_link_data(g, edges="edges")) for g in graphs))
        for i, graphs in enumerate(sets)
    ]
    assert inspect(*paths).comparison.shared == 1


def test_shared_sparse_rows_in_real_data(data):
    paths = [f"{data}/reuters/org_vs_people_1.mat:{name}" for name in ("Xs", "Xt")]
    source, target = ([row.tobytes() for row in read(path).X.toarray()] for path in paths)
    assert inspect(*paths).comparison.shared == sum(map(set(source).__contains__, target))
