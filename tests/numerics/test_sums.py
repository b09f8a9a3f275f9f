import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from raterlens.numerics.arrays import compact, known_mean_by, median_by
from raterlens.numerics.groups import Groups, components


@pytest.mark.parametrize("seed", range(5))
def test_means_and_medians_by_code_are_those_of_pandas(seed):
    rng = np.random.default_rng(seed)
    codes, values = rng.integers(0, 12, 40), rng.normal(size=40)
    values[rng.random(40) < 0.3] = np.nan
    expected = pd.Series(values).groupby(codes).agg(["mean", "median"]).reindex(range(14))
    np.testing.assert_allclose(known_mean_by(codes, values, 14), expected["mean"])
    np.testing.assert_allclose(median_by(codes, values, 14), expected["median"])


@pytest.mark.parametrize("span", [5, 300, 10**9])
def test_compacting_is_numpys_unique_however_sparse_the_keys(span):
    keys = np.random.default_rng(span).integers(0, span, 100)
    np.testing.assert_equal(compact(keys), np.unique(keys, return_inverse=True))


def test_a_run_ends_where_any_key_changes():
    groups = Groups.of(np.array([0, 0, 0, 1, 1, 0]), np.array([7, 7, 8, 8, 8, 7]))
    assert groups.sizes.tolist() == [2, 1, 2, 1]
    assert groups.others(np.arange(6.0)).tolist() == [1, 0, 0, 4, 3, 0]
    assert np.concatenate(list(groups.blocks())).tolist() == [[0, 1], [3, 4]]


@pytest.mark.parametrize("sizes", [[3, 3, 3], [1, 1], [2, 1, 4]])
def test_runs_of_equal_or_unequal_length_are_totalled_alike(sizes):
    index = np.arange(len(sizes)).repeat(sizes)
    for values in (np.arange(len(index)), np.arange(len(index)) % 2 == 0):
        np.testing.assert_equal(Groups.of(index).total(values), np.bincount(index, values))


def test_one_link_among_thousands_of_others_joins_two_components():
    rng = np.random.default_rng(0)
    first, second = rng.integers(0, 5, (2, 5000)) + 5 * rng.integers(0, 3, 5000)
    first[1234], second[1234] = 2, 12
    assert components(first, second, 16).tolist() == [0] * 5 + [1] * 5 + [0] * 5 + [2]


@pytest.mark.parametrize("seed", range(20))
def test_components_are_numbered_as_in_an_undirected_search(seed):
    first, second = np.random.default_rng(seed).integers(0, 30, (2, seed + 5))
    graph = sparse.coo_array((np.ones(len(first)), (first, second)), (30, 30))
    expected = sparse.csgraph.connected_components(graph, directed=False)[1]
    assert components(first, second, 30).tolist() == expected.tolist()
