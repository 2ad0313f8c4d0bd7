"""From counts and a sample sheet to the answer, and predictions that can be taken back."""

import numpy as np
import pandas as pd
import pytest


def paired_counts():
    """Genes in rows, of six donors before and after a treatment that raises the first twenty."""
    rng, donor, treated = np.random.default_rng(0), np.repeat(np.arange(6), 2), np.tile([0, 1], 6)
    logs = rng.normal(5, 1.5, (300, 1)) + rng.normal(0, 0.5, (300, 6))[:, donor]
    logs[:20] += np.linspace(2, 1, 20)[:, None] * treated
    names = [f"run{letter}" for letter in "ABCDEFGHIJKL"]
    counts = pd.DataFrame(rng.poisson(np.exp(logs)), [f"gene{at}" for at in range(300)], names)
    sheet = {"run": names, "treatment": np.where(treated, "treated", "control"), "line": [*"uuvvwwxxyyzz"]}
    return counts.rename_axis("gene").reset_index(), pd.DataFrame(sheet)


def test_counts_reach_the_paired_test_the_top_genes_and_the_methods(visitor):
    counts, sheet = paired_counts()
    visitor.upload(counts).click("Prepare it the usual way").tab("Groups").attach("Add a sample sheet", sheet)
    visitor.click("Remove line")
    assert visitor.text("#comparison-answer").startswith("The groups of “treatment” differ")
    assert f"p = {2 / 2**6:.3g}" in visitor.text("#comparison-answer")
    assert "After: PC1" in visitor.text("#before-and-after")

    second = visitor.plot("difference-bars", "plot.layout.yaxis.ticktext")[1]
    assert int(second.removeprefix("gene")) < 20
    visitor.click_point("difference-bars", 0.5, 1)
    assert visitor.query()["variable_shown"] == [second]
    assert "higher in treated than control" in visitor.text("#one-variable-answer")

    visitor.tab("Overview").type_threshold("alpha", "0.01")
    assert "too few samples" in visitor.text("#group-verdict-text")
    visitor.tab("Groups").click("Removed: line")
    assert "remove" not in visitor.query()
    assert not visitor.page.locator("#before-and-after").is_visible()


def test_a_target_can_be_cleared(visitor, cancer):
    visitor.upload(cancer.iloc[:60, 1:7]).tab("Predict").pick("target", "mean area")
    assert "RMSE" in visitor.text("#performance-answer")
    assert sorted(visitor.traces("performance-errors")[1]["y"]) == pytest.approx(
        sorted(cancer["mean area"][:60])
    )
    visitor.click("Clear the target")
    assert "target" not in visitor.query()
    assert visitor.text("#performance-answer").startswith("Choose the column")


def test_the_tab_offers_the_groups_in_the_row_names(visitor):
    values = np.random.default_rng(0).normal(size=(20, 4)) + np.repeat([[0], [3]], 10, axis=0)
    names = [f"{kind}_{number}" for number, kind in enumerate(np.repeat(["wild", "mutant"], 10))]
    visitor.upload(pd.DataFrame(values, names, list("wxyz")).rename_axis("sample").reset_index())
    assert "mutant and wild" in visitor.tab("Groups").text("#comparison-problem")
    visitor.click("Make groups from the names")
    assert visitor.text("#comparison-answer").startswith("The groups of “Name part 1” differ")
