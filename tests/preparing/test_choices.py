"""Roles, filters, merges, and what is set aside."""

from dataclasses import replace

import numpy as np
import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.preparing import column_summaries, prepare, resolve_roles
from tests.preparing.tables import clicked, factor_data, notice_about, table_of

X = factor_data(12, 3)


def test_the_recipe_overrides_guesses_and_displaces_label_and_target():
    table = table_of(
        X, name=list("abcdefghijkl"), kind=["u", "v"] * 6, roles={"name": "label", "x3": "target"}
    )
    roles = resolve_roles(table, Options(label="x1", target="x2", include=("kind",)))
    assert roles == {"x1": "label", "x2": "target", "x3": "metadata", "name": "metadata", "kind": "category"}


def test_an_unknown_name_suggests_close_ones():
    with pytest.raises(InputError, match=r"no column named “wieght”. Did you mean “Weight”"):
        resolve_roles(table_of(X, Weight=X[:, 0]), Options(exclude=("wieght",)))


def test_a_guess_is_reported_until_the_user_overrides_it():
    table = table_of(X, id=np.arange(12), roles={"id": "label"}, reasons={"id": "identifier"})
    notice = notice_about(prepare(table, Options()), "Set aside")
    assert notice.text == "Set aside: id (identifier)."
    included = prepare(table, clicked(Options(), notice))
    assert included.prepared.variables[-1] == "id"
    assert not included.notices


def test_an_identifier_that_was_kept_as_text_is_analysed_as_numbers():
    numbers = np.arange(12) ** 2
    table = table_of(X, id=[*map(str, numbers)], roles={"id": "label"}, reasons={"id": "identifier"})
    included = prepare(
        table, clicked(Options(scale="none"), notice_about(prepare(table, Options()), "Set aside"))
    )
    np.testing.assert_allclose(included.prepared.matrix[:, -1], numbers - numbers.mean())
    np.testing.assert_allclose(included.model.apply(table).matrix, included.prepared.matrix)


def test_the_text_that_colours_the_points_is_said_to():
    table = table_of(X, kind=["u", "v"] * 6, roles={"kind": "metadata"})
    table = replace(table, guesses=table.guesses.model_copy(update={"group": "kind"}))
    notice = notice_about(prepare(table, Options()), "unless it is encoded: “kind”")
    assert prepare(table, clicked(Options(), notice)).prepared.variables[-2:] == ("kind: u", "kind: v")


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        (("a=b=c=d",), [0, 3, 6, 9]),
        (("a=b!=c=d", "a=b != e"), [2, 5, 8, 11]),
        (("dose>=5>2", "dose>=5<7", "dose>=5!=4"), [3, 5, 6]),
        (("dose>=5 < 2,5",), [0, 1, 2]),
        (("a=b=c=d", "a=b=e"), [0, 1, 3, 4, 6, 7, 9, 10]),
        (("a=b=c=d", "dose>=5>=3"), [3, 6, 9]),
        (("dose>=5 >= 2", "dose>=5<=4"), [2, 3, 4]),
        (("dose>=5=1", "dose>=5=2.0", "dose>=5=7"), [1, 2, 7]),
    ],
)
def test_filters_are_read_against_the_real_names(where, rows):
    columns = {"a=b": ["c=d", "e", "f"] * 4, "dose>=5": np.arange(12)}
    table, options = table_of(X, **columns, roles={"dose>=5": "metadata"}), Options(where=where)
    result = prepare(table, options)
    assert result.prepared.rows.tolist() == rows
    assert len(prepare(table, clicked(options, notice_about(result, "Filtered"))).prepared.rows) == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": ("kind=lef",)}, "no level “lef”. Did you mean “left”"),
        ({"where": ("kind>=1",)}, "holds text"),
        ({"where": ("x1>=few",)}, "“few” is not one"),
        ({"where": ("nothing",)}, "not a column"),
        ({"where": ("x1>=99",)}, "at least 3 rows.*0 of 12 rows remain"),
        ({"merge": ("kind=up=left",)}, "no level “up”"),
        ({"drop_rows": (13,)}, "the table has 12"),
        ({"transform": "clr"}, "negative values"),
    ],
)
def test_a_refusal_names_its_cause_and_its_remedy_works(options, message):
    table, options = table_of(X, kind=["left", "right"] * 6), Options(**options)
    with pytest.raises(InputError, match=message) as error:
        prepare(table, options)
    assert prepare(table, clicked(options, error.value.notice)).prepared.matrix.shape == (12, 3)


def test_a_table_of_text_is_offered_encoding():
    table = table_of(a=["u", "v"] * 6, b=["p", "q", "r"] * 4)
    with pytest.raises(InputError, match="no numeric column") as error:
        prepare(table, Options())
    assert len(prepare(table, clicked(Options(), error.value.notice)).prepared.variables) == 5


def test_one_variable_is_refused_with_the_constants_named():
    with pytest.raises(InputError, match=r"only one column.*constant column: “b”"):
        prepare(table_of(a=X[:, 0], b=[0.1 + 0.2, 0.3] * 6), Options())


def test_too_many_dummies_are_refused_before_they_are_made():
    table = table_of(X, name=list("abcdefghijkl"))
    with pytest.raises(InputError, match=r"PCASCOPE_MAX_CELLS.*“name” alone has 12"):
        prepare(table, Options(encode=("name",)), limits=Limits(max_cells=100))


def test_merges_chain_and_rare_levels_are_pooled():
    table = table_of(X, **{"a=b": ["x=1"] * 2 + ["y"] * 2 + ["z"] * 6 + ["p", "q"]})
    options = Options(encode=("a=b",), merge=("a=b=x=1=y", "a=b=y=w"), pool_below=2)
    result = prepare(table, options)
    assert result.prepared.variables[3:] == ("a=b: w", "a=b: z", "a=b: (rare levels)")
    assert (result.prepared.matrix[:, 3:] > 0).sum(axis=0).tolist() == [4, 6, 2]


def test_sparse_columns_and_rows_are_set_aside_and_can_be_restored():
    values = factor_data(20, 13)
    values[:15, 0] = values[19, 2:] = values[18] = np.nan
    values[19, 0] = np.nan
    table, options = table_of(values), Options()
    result = prepare(table, options)
    assert result.prepared.matrix.shape == (18, 12)
    for words in ("1 column with over 50% missing: “x1”", "1 row with over 90% missing: 20"):
        options = clicked(options, notice_about(result, words))
    assert prepare(table, options).prepared.matrix.shape == (19, 13)


def test_rows_are_left_out_by_their_number_in_the_table():
    values = X.copy()
    values[5, 1] = np.nan
    result = prepare(table_of(values), Options(drop_rows=(1, 12), missing="drop"))
    assert result.prepared.rows.tolist() == [1, 2, 3, 4, 6, 7, 8, 9, 10]
    assert result.prepared.missing is None


@pytest.mark.parametrize("n", [50, 300_000])
def test_column_summaries_agree_with_numpy(n):
    numbers = np.random.default_rng(0).normal(size=n)
    numbers[:7] = np.nan
    text = np.where(np.arange(n) < 10, "a", "b")
    found = column_summaries(table_of(a=numbers, b=np.arange(n) % 3, c=text, d=np.full(n, np.nan)))
    assert found.kinds == ("number", "whole number", "text", "empty")
    assert found.missing.tolist() == [7, 0, 0, n]
    assert found.distinct.tolist() == [n - 7, 3, 2, 0]
    assert [found.minimum[0], found.median[0], found.maximum[0]] == pytest.approx(
        np.quantile(numbers[7:], [0, 0.5, 1])
    )
    assert found.histograms[0].tolist() == np.histogram(numbers[7:], 12)[0].tolist()
    assert found.histograms[2, :3].tolist() == [n - 10, 10, 0]
