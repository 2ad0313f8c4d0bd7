"""Named versions, and two of them side by side, through the routes that the page uses."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from tests.service.helpers import csv, numbers, until


@pytest.fixture
def owner(product):
    return product.test_client()


@pytest.fixture
def url(owner):
    return owner.post("/upload?name=table.csv", data=csv()).json["url"]


def keep(client, url, name, note="", **query):
    return client.post(f"{url}/versions", json={"name": name, "note": note, "query": query})


def listed(client, url):
    return client.get(f"{url}/versions").json["listing"]["versions"]


def texts(tree):
    if isinstance(tree, dict):
        return texts(tree["props"].get("children"))
    if isinstance(tree, list):
        return [text for branch in tree for text in texts(branch)]
    return [tree] if tree else []


def compared(client, url, sides, **query):
    def ask():
        answer = client.post(
            f"{url}/comparison", json={"sides": sides, "query": query, "visitor": "tab"}
        ).json
        return not answer.get("job") and answer

    return until(ask)


def test_a_colleague_sees_versions_and_notes_and_can_change_none(product, owner, url):
    keep(owner, url, "Unscaled", "As <b>measured</b>,\nin mm", scale=["none"], seed=["0"], other=["x"])
    keep(owner, url, "Without row 3", drop_rows=["3"])
    colleague = product.test_client()
    colleague.post("/upload", data=csv())  # an owner too, of another table
    newer, older = listed(colleague, url)
    assert (newer["name"], newer["query"]) == ("Without row 3", {"drop_rows": ["3"]})
    assert (older["note"], older["query"]) == ("As <b>measured</b>,\nin mm", {"scale": ["none"]})

    assert keep(colleague, url, "Mine").status_code == 403
    assert colleague.delete(f"{url}/versions/{older['id']}").status_code == 403
    assert "Keep this version" not in texts(colleague.get(f"{url}/versions").json["body"])
    assert listed(owner, url) == [newer, older]
    owner.delete(f"{url}/versions/{older['id']}")
    assert listed(colleague, url) == [newer]


def test_a_bad_version_is_refused_with_its_reason(owner, url, monkeypatch):
    monkeypatch.setattr("pcascope.service.versions.MOST_VERSIONS", 2)
    keep(owner, url, "First")
    for refused, reason in [
        (keep(owner, url, " "), "Give the version a name"),
        (keep(owner, url, "FIRST"), "already"),
        (keep(owner, url, "x" * 201), "at most 200 characters"),
        (keep(owner, url, "Long", "x" * 5001), "at most 5,000 characters"),
        (keep(owner, url, "Invalid", alpha=["2"]), "not a valid value for alpha"),
    ]:
        assert reason in refused.json["error"]
    keep(owner, url, "Second")
    assert "at most 2 versions" in keep(owner, url, "Third").json["error"]
    assert [one["name"] for one in listed(owner, url)] == ["Second", "First"]


def test_a_comparison_gives_what_differs_and_how_alike_the_scores_are(owner, url):
    keep(owner, url, "Unscaled", scale=["none"], drop_rows=["1"])
    answer = compared(owner, url, [listed(owner, url)[0]["id"], "screen"], colour=["a"])
    said = " | ".join(texts(answer["facts"]))
    assert "Scale | none | unit" in said
    assert "Colour" not in said, "it changes no number"
    assert "Observations | 39 | 40" in said

    tables = numbers()[1:], scale(numbers())
    unscaled, scaled = (PCA(2).fit(cells) for cells in tables)
    shares = [f"{fit.explained_variance_ratio_[0]:.1%}" for fit in (unscaled, scaled)]
    assert " | ".join(["Variance of component 1", *shares]) in said
    alike = np.corrcoef(unscaled.transform(tables[0])[:, 1], scaled.transform(tables[1])[1:, 1])[0, 1]
    assert f"{abs(alike):.2f} on component 2" in said
    assert answer["figures"].keys() == {"left", "right"}


def test_a_comparison_names_the_side_that_cannot_be_analysed(owner, url):
    keep(owner, url, "Nothing left", where=["a>100"])
    [version] = listed(owner, url)
    assert compared(owner, url, ["defaults", version["id"]])["error"].startswith("Nothing left: ")
    owner.delete(f"{url}/versions/{version['id']}")
    assert compared(owner, url, ["defaults", version["id"]])["error"] == "That version has been deleted."
