"""The JSON's keys for the design, the groups, rotations and scales, and the files that go with them."""

import numpy as np
import pytest

import pcascope
from pcascope.exports.files import applicable
from pcascope.exports.record import record


def test_the_groups_are_those_of_an_analysis_of_variance(analysed, measurements, read):
    analysis = analysed(measurements)
    values = measurements[list("abcdefgh")]
    values = (values - values.mean()) / values.std()
    within = ((values - values.groupby(measurements.group).transform("mean")) ** 2).sum().sum()
    share = 1 - within / (values**2).sum().sum()
    found = record(analysis, {})["groups"]
    assert (found["column"], found["p"]) == ("group", 0.01)
    assert (found["r2"], found["f"]) == pytest.approx((share, 58 * share / (1 - share)))
    assert read(analysis, "groups.csv").r2[0] == pytest.approx(share)
    assert set(read(analysis, "differences.csv").variable[:4]) == set("abcd")


def test_a_mistyped_column_of_groups_is_refused(measurements):
    with pytest.raises(pcascope.InputError, match="no column named “groop”"):
        pcascope.analyze(measurements, groups="groop")


def test_rotations_and_scales_bring_their_keys_and_files(analysed, measurements, read):
    plain = analysed(measurements)
    assert (record(plain, {})["rotation"], record(plain, {})["scales"]) == (None, None)
    analysis = plain.under(plain.options.changed(rotation="oblimin", scales=True, name=("1=Size",)))
    extra = applicable(analysis).keys() - applicable(plain).keys()
    assert extra == {"rotation.csv", "structure.csv", "scales.csv", "scale_scores.csv"}
    found, scores = record(analysis, {}), read(analysis, "scores.csv")
    assert found["rotation"]["names"] == ["Size", "RC2"]
    assert found["rotation"]["correlations"][0][1] == pytest.approx(scores.RC1.corr(scores.RC2))
    assert sorted("".join(sorted(scale["items"])) for scale in found["scales"]) == ["abcd", "efgh"]
    items = measurements[found["scales"][0]["items"]]
    assert found["scales"][0]["alpha"] == pytest.approx(
        4 / 3 * (1 - items.var().sum() / items.sum(axis=1).var())
    )


@pytest.mark.parametrize("size", [None, 60])
def test_a_correlation_matrix_has_no_rows_and_a_test_only_with_its_size(
    analysed, measurements, content, size
):
    matrix = measurements[list("abcdefgh")].corr()
    analysis = analysed(matrix, csv={"index": True}, sample_size=size)
    found = record(analysis, {})
    np.testing.assert_allclose(found["eigenvalues"], np.linalg.eigvalsh(matrix)[::-1])
    assert (found["observations"], found["clusters"], found["groups"]) == (size, None, None)
    assert (found["p_values"][0], found["counts"]["clear"]) == ((0.01, 2) if size else (None, None))
    assert not applicable(analysis).keys() & {"scores.csv", "prepared.csv", "reproduce.py"}
    assert all(content(analysis, name) for name in applicable(analysis))
