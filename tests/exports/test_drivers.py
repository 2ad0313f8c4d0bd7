import numpy as np
import pytest

from pcascope.exports.drivers import drivers


def test_drivers_are_the_loadings_that_reach_the_cutoff_strongest_first(measurements, analysed):
    values, vectors = np.linalg.eigh(measurements[list("abcdefgh")].corr())
    strengths = np.abs(vectors * np.sqrt(values))[:, ::-1]
    found = drivers(analysed(measurements, keep=2, cutoff=0.65)).to_pandas()
    assert 0 < len(found) < 16
    for at, component in enumerate(["PC1", "PC2"]):
        expected = [v for v in np.argsort(-strengths[:, at]) if strengths[v, at] >= 0.65]
        listed = found[found.component == component]
        assert list(listed.variable) == ["abcdefgh"[v] for v in expected]
        assert list(listed.loading.abs()) == pytest.approx(strengths[expected, at])
        assert list(listed["rank"]) == list(range(1, len(expected) + 1))
    assert found.significant.all()


def test_drivers_follow_the_rotation_and_may_be_none(measurements, analysed):
    found = drivers(analysed(measurements, rotation="varimax")).to_pandas()
    blocks = {name: "".join(sorted(rows.variable)) for name, rows in found.groupby("component")}
    assert (sorted(blocks), sorted(blocks.values())) == (["RC1", "RC2"], ["abcd", "efgh"])
    assert drivers(analysed(measurements, cutoff=1)).num_rows == 0
