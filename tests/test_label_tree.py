import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from aeon_ordinal import LabelTree


def random_links(rng, size):
    """A ragged tree on 1..size, as a dict in no useful order."""
    names = [None, *(rng.permutation(size) + 1).tolist()]
    return {names[i]: names[rng.integers(i)] for i in rng.permutation(size) + 1}


def path(links, node):
    return [] if node is None else [*path(links, links[node]), node]


@pytest.mark.parametrize("seed", range(10))
def test_the_arrays_agree_with_walking_the_dict(seed):
    links = random_links(np.random.default_rng(seed), 1 + 3 * seed)
    tree = LabelTree(links)
    nodes = tree.nodes.tolist()
    paths = [path(links, node) for node in nodes]
    assert tree.to_dict() == links
    assert tree.depths.tolist() == [len(p) for p in paths]
    assert tree.is_ancestor.tolist() == [[a in p for p in paths] for a in nodes]
    places = tree.index(nodes)
    assert_array_equal(places, range(len(tree)))
    names = np.array([*nodes, None])[tree.common_ancestor(places[:, None], places)]
    assert names.tolist() == [
        [[None, *(node for node in p if node in q)][-1] for p in paths] for q in paths
    ]


def test_every_form_gives_one_tree():
    links = {"a": None, "a::b": "a", "a::b::c": "a::b", "d": None}
    for hierarchy in links, LabelTree(links), pd.Series(links), "::":
        assert LabelTree.from_labels(["d", "a::b::c"], hierarchy) == LabelTree(links)
    assert LabelTree.from_labels(["b/c", "a"]).to_dict() == {"a": None, "b/c": None}
    assert LabelTree.from_labels(["/a/b"], "/").to_dict() == {"/a": None, "/a/b": "/a"}


def test_numbers_match_their_text_but_text_only_itself():
    tree = LabelTree({"trend": None, 3: "trend", "4": "trend"})
    assert tree.nodes.tolist() == ["trend", 3, "4"]
    assert tree.index(["3.0", 4, 3.0, "trend"]).tolist() == [1, 2, 1, 0]
    with pytest.raises(ValueError, match=r"1\.10"):
        LabelTree.from_labels(["1.1"], ".").index(["1.10"])


def test_a_deep_tree_needs_no_recursion():
    tree = LabelTree({0: None} | {node + 1: node for node in range(5000)})
    assert tree.depths[-1] == 5001


@pytest.mark.parametrize(
    ("y", "hierarchy", "message"),
    [
        (["a"], {"a": "root"}, "'root' of 'a' is not a node"),
        (["a"], {"a": None, None: "a"}, "Only a parent may be None"),
        (["a"], {}, "not empty"),
        (["a"], ["a"], "dict"),
        (["a"], "", "separator cannot be empty"),
        (["a//b"], "/", "'a//b' has an empty step"),
        (["a/"], "/", "'a/' has an empty step"),
        ([0, 1], "/", "must be text.*cross_val_predict"),
        (["a", None], "/", "case 1 is missing"),
        ([["a", "b"], ["a", "c"]], None, "one label for each case"),
        (np.array([["a", "b"], ["a", "c"]]), None, "join each row into a path"),
    ],
)
def test_bad_input_is_named(y, hierarchy, message):
    with pytest.raises(ValueError, match=message):
        LabelTree.from_labels(y, hierarchy)


def test_a_separator_alone_is_no_tree():
    with pytest.raises(ValueError, match=r"from_labels\(y, '/'\)"):
        LabelTree("/")
