"""What the panels of the Variables tab show."""

import numpy as np
import pandas as pd
import pytest

from pcascope.components.live import Lookup
from pcascope.components.slots import Shown
from pcascope.exports.drivers import drivers
from pcascope.views.registry import all_panels
from pcascope.views.tracking import TrackedAnalysis

OPTIONAL = ("paper", "reliability", "ranking", "spectral")


def filled(analysis, *panels):
    each = (slots for name in panels for slots in all_panels()[name](TrackedAnalysis(analysis)))
    return {slot: value for slots in each for slot, value in slots.items()}


def text(node):
    if isinstance(node, Lookup):
        return text(node.current)
    if isinstance(node, list | tuple):
        return "".join(map(text, node))
    return text(node.children or "") if hasattr(node, "children") else str(node)


def shown_cards(analysis):
    return [name for name in OPTIONAL if filled(analysis, name)[f"{name}-card"] == Shown(True)]


def measurements(strength):
    rng = np.random.default_rng(1)
    cells = strength * np.tile(rng.normal(size=(150, 2)), 4) + rng.normal(size=(150, 8))
    return pd.DataFrame(cells, columns=list("abcdefgh"))


def test_noise_is_not_interpreted(analysed):
    analysis = analysed(measurements(0), index=1, scales=True)
    slots = filled(analysis, "meanings", "drivers", "ranking")
    assert text(slots["meaning-1"]).startswith("PC1 does not stand out from noise")
    assert "No component is real" in text(slots["meaning-notices"])
    assert "noise" in text(slots["driver-note"])
    assert "ranking is chance" in text(slots["index-summary"])
    assert set(drivers(analysis)["tier"].to_pylist()) == {"noise"}


def test_more_kept_than_are_real(analysed):
    analysis = analysed(measurements(1.5), keep=3, cutoff=0.2)
    slots = filled(analysis, "meanings")
    assert "rises with" in text(slots["meaning-2"])
    assert "noise" in text(slots["meaning-3"])
    assert drivers(analysis).to_pandas().groupby("component").tier.first().tolist() == [
        "clear",
        "clear",
        "noise",
    ]
    rotated = analysis.under(analysis.options.changed(rotation="varimax"))
    assert "Only 2 of the 3" in text(filled(rotated, "meanings")["meaning-notices"])
    assert set(drivers(rotated)["tier"].to_pylist()) == {"partly noise"}


def test_each_kind_of_table_gets_its_own_cards(analysed, answers):
    assert shown_cards(analysed(measurements(1))) == []
    assert shown_cards(analysed(measurements(1), index=2, loading_table=True)) == ["paper", "ranking"]
    assert shown_cards(analysed(answers)) == ["paper", "reliability"]


def test_the_loading_table(analysed, answers):
    frame = answers.assign(both=(answers.calm1 + answers.neat1) // 2, neither=np.arange(300) % 5 + 1)
    options = {"keep": 3, "rotation": "oblimin", "name": {1: "Calm"}, "rename": ["calm1=I stay calm"]}
    scroller, note = filled(analysed(frame, **options), "paper")["paper-table"]
    head, *blocks, summary = (part.children for part in scroller.children.children)
    assert [text(cell) for cell in head.children] == ["Item", "Calm", "RC2", "RC3", "Communality"]
    rows = [{text(row.children[0]): list(map(text, row.children[1:])) for row in block} for block in blocks]
    assert {"I stay calm", "calm2", "calm3", "calm4"} <= set(rows[0])
    assert rows[0]["calm3"][0].startswith("−0.")
    assert rows[0]["calm3"][1:3] == ["", ""]
    assert [name for block in rows for name in block if "†" in name] == ["both †"]
    assert rows[-1]["neither"][:3] == ["", "", ""]
    for at, block in enumerate(rows[:3]):
        sizes = [float(cells[at].lstrip("−")) for cells in block.values()]
        assert sizes == sorted(sizes, reverse=True)
    communalities = sum(float(cells[3]) for block in rows for cells in block.values())
    assert float(text(summary[2].children[3])) == pytest.approx(100 * communalities / 12, abs=0.3)
    assert "(N = 300), with direct oblimin" in text(note)


def test_a_flip_turns_the_bars_and_their_intervals(analysed):
    plain = analysed(measurements(1.5))
    flipped = plain.under(plain.options.changed(flip=[1]))
    before, after = (filled(each, "drivers")["driver-bars"].data for each in (plain, flipped))
    assert len(after) == 2
    for one, other in zip(before, after, strict=True):
        np.testing.assert_allclose(other["x"], -one["x"])


def test_spectra_get_lines_and_bands(analysed):
    rng, wavelengths = np.random.default_rng(0), np.arange(1100, 1500, 4)
    peak = np.exp(-(((wavelengths - 1300) / 30) ** 2))
    cells = (
        1 + np.sin(wavelengths / 90) + rng.uniform(0, 0.3, (40, 1)) * peak + rng.normal(0, 1e-3, (40, 100))
    )
    analysis = analysed(pd.DataFrame(cells, columns=wavelengths), scale="none", keep=1, cutoff=0.9)
    slots = filled(analysis, "spectral", "circle", "meanings")
    (line,) = slots["loading-lines"].data
    np.testing.assert_array_equal(line["x"], wavelengths)
    np.testing.assert_allclose(line["y"], peak / np.linalg.norm(peak), atol=0.01)
    assert slots["circle-card"] == Shown(False)
    assert text(slots["meaning-1"]) == "PC1 rises with 1244–1356."


def test_scales_and_a_table_for_a_paper_say_when_they_are_noise(analysed, answers):
    noise = pd.DataFrame(np.random.default_rng(3).integers(1, 6, (200, 10))).add_prefix("item_")
    slots = filled(analysed(noise), "paper", "reliability", "circle")
    assert text(slots["paper-table"][1]).endswith("PC1 did not stand out from noise.")
    assert "form no scale" in text(slots["scale-list"])
    assert "noise" in text(slots["circle-note"])
    slots = filled(analysed(answers), "paper", "reliability", "circle")
    assert "noise" not in text([slots[name] for name in ("paper-table", "scale-list", "circle-note")])


def test_a_matrix_gives_the_loadings_of_its_rows_and_nothing_that_needs_them(analysed):
    rows, options = measurements(1.5), {"rotation": "oblimin", "keep": 2, "loading_table": True}
    matrix = analysed(rows.corr().reset_index(), index=1, scales=True, **options)
    assert shown_cards(matrix) == ["paper"]
    slots = filled(matrix, "meanings", "drivers", "paper")
    assert slots["with-rows"] == Shown(False)
    assert text(slots["paper-table"][0]) == text(filled(analysed(rows, **options), "paper")["paper-table"][0])
    # Without a sample size nothing is tested, so nothing may be called noise.
    assert "rises with" in text(slots["meaning-1"])
    assert text(slots["meaning-notices"]) == ""
    assert "noise" not in text([slots["driver-note"], slots["paper-table"]])
    assert "tier" not in drivers(matrix).column_names
