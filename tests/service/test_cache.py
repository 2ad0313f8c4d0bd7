import os
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from pcascope.analysis.notices import Notice, Remedy
from pcascope.analysis.options import Options
from pcascope.service.jobs.cache import MISSING, Cache
from pcascope.service.settings import Settings

plain = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
numeric = arrays.arrays(
    st.sampled_from(["f8", "f4", "i8", "u1", "?"]), arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
)
results = st.recursive(
    plain | numeric | numeric.map(np.transpose),
    lambda inner: (
        st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(st.sampled_from(["array", "class", "dict", "µ"]), inner)
    ),
    max_leaves=8,
)


def make_cache(folder, **limits):
    (folder / "cache").mkdir(exist_ok=True)
    return Cache(Settings(data_dir=folder, **limits))


def round_trip(folder, value):
    cache = make_cache(folder)
    cache.put(cache.root / "a.result", value)
    return cache.get(cache.root / "a.result")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(results)
def test_any_result_comes_back_as_it_was(tmp_path_factory, value):
    assert repr(round_trip(tmp_path_factory.getbasetemp(), value)) == repr(value)


def test_classes_come_back(tmp_path):
    value = (Notice("Look", (Remedy("Do", {"exclude": ("a",)}),)), Options(exclude=("b",), keep=3))
    assert round_trip(tmp_path, value) == value


@pytest.mark.parametrize("rows", [3, 100_000])
def test_arrays_keep_their_order_and_are_read_only(tmp_path, rows):
    matrix = np.asfortranarray(np.arange(rows * 3.0).reshape(rows, 3))
    _, back = round_trip(tmp_path, (np.ones(3, bool), matrix))
    np.testing.assert_array_equal(back, matrix)
    assert (back.flags.f_contiguous, back.flags.aligned, back.flags.writeable) == (True, True, False)


@pytest.mark.parametrize("value", [np.array([object()]), {1: 2}, {3}])
def test_what_would_need_a_pickle_is_refused_and_leaves_no_file(tmp_path, value):
    with pytest.raises((TypeError, ValueError)):
        round_trip(tmp_path, value)
    assert list((tmp_path / "cache").iterdir()) == []


@pytest.mark.parametrize(
    "content",
    [
        b"",
        bytes(300),
        pickle.dumps((1, 2)),
        b'{"class": ["fractions", "Fraction"], "fields": {}}' + bytes(8),
        b'{"class": ["pcascope.service.files", "Path"], "fields": {}}' + bytes(8),
    ],
)
def test_a_damaged_or_foreign_file_is_a_miss(tmp_path, content):
    cache = make_cache(tmp_path)
    (cache.root / "a.result").write_bytes(content)
    assert cache.get(cache.root / "a.result") is MISSING
    assert not (cache.root / "a.result").exists()


def test_the_disk_forgets_the_least_recently_used(tmp_path):
    cache = make_cache(tmp_path, disk_cache_mb=1)
    for age, name in enumerate("abc"):
        cache.put(cache.root / f"{name}.result", np.zeros(40_000))
        os.utime(cache.root / f"{name}.result", (age, age))
    cache.get(cache.root / "a.result")
    cache.put(cache.root / "d.result", np.zeros(40_000))
    assert sorted(path.stem for path in cache.root.iterdir()) == ["a", "c", "d"]


def test_the_memory_forgets_the_least_recently_used(tmp_path):
    cache = make_cache(tmp_path, memory_cache_mb=1)
    a, b, c = paths = [cache.root / f"{name}.result" for name in "abc"]
    for path in paths:
        cache.put(path, np.zeros(50_000))
    first_a, first_b = cache.get(a), cache.get(b)
    cache.get(a), cache.get(c)
    assert cache.get(a) is first_a
    assert cache.get(b) is not first_b
