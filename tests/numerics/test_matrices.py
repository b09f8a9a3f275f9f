"""Each matrix against plain dense algebra, on both sides of the choice of form."""

import numpy as np
import pytest
from scipy import sparse

from raterlens.numerics import matrices
from raterlens.numerics.groups import Groups
from raterlens.numerics.matrices import Gram, above_diagonal, dense, joined, lesser, scaled

either_form = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])


@pytest.mark.parametrize("members", [12, 800])
@pytest.mark.parametrize("longest", [1, 3, 30])
def test_gram_is_the_weighted_product_even_where_a_row_repeats_a_column(members, longest):
    rng = np.random.default_rng(members + longest)
    groups = Groups.of(np.arange(200).repeat(rng.integers(1, longest + 1, 200)))
    size, weights = len(groups.index), rng.normal(size=200)
    rows = groups.incidence(rng.integers(0, members, size), members, rng.normal(size=size))
    expected = rows.toarray().T * weights @ rows.toarray()
    np.testing.assert_allclose(dense(Gram.of(rows)(weights)), expected, atol=1e-12)


@either_form
def test_both_forms_give_the_same_entries(form):
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 3, (2, 6, 6)) * 1.0
    rows, columns = rng.normal(size=(2, 6))
    np.testing.assert_allclose(dense(scaled(form(a), rows, columns)), a * np.outer(rows, columns))
    np.testing.assert_equal(dense(lesser(form(a), form(b))), np.minimum(a, b))
    np.testing.assert_equal(dense(matrices.plus_diagonal(form(a.copy()), 2.0)), a + 2 * np.eye(6))
    whole = joined([[form(a), b[:, :2]], [form(b[:2]), a[:2, :2]]])
    np.testing.assert_equal(dense(whole), np.block([[a, b[:, :2]], [b[:2], a[:2, :2]]]))
    upper = np.nonzero(np.triu(a, 1))
    np.testing.assert_equal(above_diagonal(form(a)), (*upper, a[upper]))
