from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options

texts = st.text(min_size=1) | st.sampled_from(["stored:abc", "a&b=c", "%{x}", "<b>", " ", "1", "a\r\nb"])
options = st.builds(
    Options,
    exclude=st.lists(texts, max_size=3).map(tuple),
    label=st.none() | texts,
    drop_rows=st.lists(st.integers(1, 10**6), max_size=3).map(tuple),
    alpha=st.floats(1e-9, 0.25),
    keep=st.integers(1, 9) | st.just("kaiser"),
    point_labels=st.none() | st.booleans(),
    skip_rows=st.none() | st.integers(0, 3),
)


def reopened(service, table, link):
    return service.parse_query(table, parse_qs(urlsplit(link).query, keep_blank_values=True))


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(chosen=options)
def test_a_link_holds_the_options(service, table, chosen):
    assert reopened(service, table, service.link(table, chosen)) == chosen


def test_a_link_holds_only_what_differs_from_the_defaults(service, table):
    assert service.link(table, Options(alpha=0.05)) == f"t/{table}"
    query = service.to_query(table, Options(exclude=("a", "b"), log_scree=True, seed=3))
    assert query == {"exclude": ["a", "b"], "log_scree": ["true"], "seed": ["3"]}


def test_empty_values_and_unknown_keys_mean_nothing(service, table):
    assert service.parse_query(table, {"label": [""], "exclude": [""], "utm_source": ["mail"]}) == Options()


def test_long_lists_are_stored_beside_the_table(make_service, service, table):
    chosen = Options(
        drop_rows=tuple(range(1, 9000)), exclude=tuple(f"é{i}" for i in range(900)), encode=("a",)
    )
    link = service.link(table, chosen)
    assert len(link) < 200
    assert "encode=a" in link
    assert reopened(make_service(), table, link) == chosen


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("alpha", "2", "“2” is not a valid value for alpha"),
        ("alpha", "nan", "“nan” is not a valid value for alpha"),
        ("scale", "big", "“big” is not a valid value for scale"),
        ("drop_rows", "-1", "“-1” is not a valid value for drop_rows"),
        ("permutations", "100000", "PCASCOPE_MAX_PERMUTATIONS"),
        ("label", "x" * 20_000, "longer than"),
        ("exclude", "stored:" + "0" * 24, "a stored list that this table does not have"),
        ("exclude", "stored:../record", "a stored list that this table does not have"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_value_is_named(service, table, name, value, message):
    service.to_query(table, Options(drop_rows=tuple(range(1, 2000))))
    with pytest.raises(InputError, match=message):
        service.parse_query(table, {name: [value]})


def test_a_link_holds_only_so_many_filters(service, table):
    assert len(service.parse_query(table, {"where": ["a>0"] * 1000}).where) == 1000
    with pytest.raises(InputError, match="where takes at most 1,000 values"):
        service.parse_query(table, {"where": ["a>0"] * 1001})
