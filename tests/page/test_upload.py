import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from tests.page.driver import Server

R_EIGENVALUES = [13.281608, 5.691355, 2.817949, 1.980640, 1.648731]  # prcomp(x, scale. = TRUE)$sdev^2


def test_a_dropped_file_gives_the_answer_with_no_further_click(visitor, cancer):
    opened = visitor.drop(cancer, "cancer.csv").settle()
    assert opened.text(".about") == "cancer.csv 569 observations × 30 variables"
    assert "5 components stand out from shuffled data (p ≤ 0.05). They hold 84.7%" in opened.text("#verdict")
    assert "Set aside: id (identifier)." in opened.text("#notices")
    assert opened.trace("scree", "Clear")["y"] == pytest.approx(np.array(R_EIGENVALUES) / 30 * 100, rel=1e-6)
    assert opened.trace("pvalues", "Clear")["y"] == [0.001] * 5

    scores = PCA(2).fit_transform(scale(cancer.iloc[:, 2:])) * np.sqrt(568 / 569)
    for diagnosis in "MB":
        points, rows = opened.trace("biplot", diagnosis), cancer.diagnosis == diagnosis
        assert np.c_[points["x"], points["y"]] == pytest.approx(scores[rows], abs=1e-4)
        assert points["text"] == cancer.id[rows].astype(str).tolist()
    assert sum(trace.get("name") == "outline" for trace in opened.traces("biplot")) == 2
    assert opened.page.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_noise_has_nothing_to_find(visitor):
    visitor.example("Pure noise")
    assert "No component stands out" in visitor.text("#verdict")
    assert "nothing to find" in visitor.tab("Components").text("#adequacy-answer")


def test_cells_pasted_from_a_spreadsheet(visitor, cancer):
    visitor.page.goto(visitor.url)
    visitor.page.wait_for_selector("#drop-zone")
    visitor.page.evaluate(
        "(text) => navigator.clipboard.writeText(text)", cancer[:50].to_csv(sep="\t", index=False)
    )
    visitor.page.keyboard.press("ControlOrMeta+v")
    assert visitor.settle().text(".about") == "Pasted cells 50 observations × 30 variables"


def drop(visitor, selector, frame):
    script = "(text) => { const d = new DataTransfer(); d.items.add(new File([text], 'a.csv')); return d; }"
    dropped = visitor.page.evaluate_handle(script, frame.to_csv(index=False))
    visitor.page.dispatch_event(selector, "drop", {"dataTransfer": dropped})


def test_a_file_dropped_anywhere(visitor, cancer):
    visitor.page.goto(visitor.url)
    drop(visitor, "h1", cancer[:60])
    assert visitor.settle().text(".about") == "a.csv 60 observations × 30 variables"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (bytes(range(256)) * 20, "binary"),
        ("colour,size\nred,big\nblue,small\nred,small\ngreen,big\n", "no numeric column"),
        ("a,b,c\n1,2,3\n", "at least 3 rows"),
        ("a\n1.5\n2.5\n4.1\n3.3\n", "only one column"),
        ("a,b\n1.5,2\n2.5,inf\n4,1\n3,3\n", "“b”"),
        ("a,b\n1.5,2\n2.5,3\n4,1,7,8\n3,3\n5,2\n", "ine 4"),
    ],
    ids=["empty", "binary", "text", "one row", "one variable", "infinity", "ragged"],
)
def test_bad_input_names_its_cause(visitor, content, cause):
    visitor.drop(content)
    expect(visitor.page.locator("#toast.error, #verdict-problem:not(:empty)")).to_contain_text(cause)
    visitor.console[:] = [text for text in visitor.console if "status of 4" not in text]


def test_an_oversized_file_is_refused_before_it_is_sent(make_visitor, tmp_path):
    with Server(tmp_path, max_upload_mb=1, url_prefix="/pca/", expiry_days=3) as small:
        visitor = make_visitor(small.url)
        visitor.drop(b"1,2\n" * 500_000)
        expect(visitor.page.locator("#toast")).to_contain_text("PCASCOPE_MAX_UPLOAD_MB")
        assert not any("upload?" in request.url for request in visitor.requests)

        assert "1 component stands out" in visitor.example("Iris").text("#verdict")
        assert "Deleted on" in visitor.text(".about")
        visitor.page.goto("about:blank")


def test_only_the_uploader_lists_and_deletes_a_table(make_visitor, cancer):
    owner, other = make_visitor().upload(cancer, "mine.csv"), make_visitor()
    link = owner.page.url
    other.open(link).page.goto(other.url)
    other.page.wait_for_selector("#drop-zone")
    assert "mine.csv" not in other.text("main")

    owner.page.goto(owner.url)
    owner.on_dialog = lambda dialog: dialog.accept()
    owner.page.get_by_role("button", name="Delete mine.csv").click()
    expect(owner.page.locator(".own-tables")).to_have_count(0)
    other.page.goto(link)
    expect(other.page.locator("main")).to_contain_text("deleted")
    other.console[:] = [text for text in other.console if "status of 4" not in text]


def test_a_double_click_opens_an_example_once(visitor):
    visitor.page.goto(visitor.url)
    visitor.page.get_by_role("button", name="Iris").dblclick()
    visitor.settle()
    assert sum("examples/" in request.url for request in visitor.requests) == 1


def test_a_drop_attaches_where_a_file_is_asked_for_and_asks_elsewhere(visitor, cancer):
    visitor.upload(cancer[:60], "first.csv").tab("Observations")
    table, questions = visitor.page.url.partition("?")[0], []
    visitor.on_dialog = lambda dialog: (questions.append(dialog.message), dialog.dismiss())
    drop(visitor, "h1", cancer[60:70])
    assert questions == ["Leave this page, and analyse a.csv as a new table?"]
    visitor.changing(lambda: drop(visitor, "[data-action=attach]", cancer[60:70]))
    assert visitor.page.url.startswith(table)
    assert "project" in visitor.query()


def test_a_failed_delete_says_why(visitor, server):
    for _ in range(2):
        visitor.page.request.post(f"{server.url}upload?name=twin.csv", data="a,b\n1,2\n3,5\n2,2.5\n")
    visitor.page.goto(visitor.url)
    visitor.on_dialog = lambda dialog: dialog.accept()
    expect(visitor.page.locator(".own-tables li")).to_contain_text(["twin.csv (2)", "twin.csv"])
    for answer, sentence in [
        (lambda route: route.abort(), "twin.csv was not deleted. The server is not answering"),
        (lambda route: route.fulfill(status=401), "Your sign-in has expired"),
    ]:
        visitor.page.route("**/t/*", answer)
        visitor.page.get_by_role("button", name="Delete twin.csv", exact=True).click()
        expect(visitor.page.locator("#toast")).to_contain_text(sentence)
    expect(visitor.page.get_by_role("button", name="Sign in")).to_be_visible()
    visitor.console[:] = [text for text in visitor.console if "Failed to load resource" not in text]
