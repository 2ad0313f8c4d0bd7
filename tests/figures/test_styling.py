import io
import random

import pytest
from flask import Flask
from plotly.io.json import to_json_plotly
from pypdf import PdfReader

from pcascope.analysis.notices import InputError
from pcascope.components.figures.text import told_apart
from pcascope.components.slots import Figure
from pcascope.components.wire import Packer
from pcascope.exports import figure_routes
from pcascope.exports.pdf import svg_to_pdf

WITH_GROUPS = ("biplot", "outliers", "group_scores", "one_variable", "heat_map")
WITH_VARIABLES = ("biplot", "drivers", "circle", "correlations", "differences", "blame", "heat_map")


def sheet(content=""):
    size = 'width="89mm" height="50mm" viewBox="0 0 89 50"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{content}</svg>'.encode()


def test_every_figure_takes_the_chosen_names_colours_order_and_font(analysed, filled, sites):
    analysis = analysed(
        sites.rename(columns={"a": "pb_ppm"}),
        group_name={"site:west": "Coast"},
        group_colour={"site:west": "#123456"},
        group_place={"site:west": 0},
        rename={"pb_ppm": "Lead"},
        font="noto-sans",
    )
    for name in dict.fromkeys([*WITH_GROUPS, *WITH_VARIABLES]):
        figure = next(slot for slot in filled(name, analysis).values() if isinstance(slot, Figure))
        texts = [Packer().pack(arrows) for arrows in figure.arrows]
        drawn = to_json_plotly([Packer().pack([figure.data, figure.layout]), texts])
        assert "Noto Sans" in drawn, name
        if name in WITH_GROUPS:
            assert "#123456" in drawn, name
            assert [group["name"] for group in figure.choices["groups"]] == ["Coast", "east", "north"], name
        if name in WITH_VARIABLES:
            assert '"Lead"' in drawn, name


def test_a_panel_keeps_its_own_axes_and_one_that_cannot_be_drawn_is_named(analysed, filled, sites):
    items = ("biplot/biplot?", "biplot/biplot?y=3", "biplot/biplot?y=nonsense", "nothing/there?")
    slots = filled("figure_panels", analysed(sites, y=4, figure_panels=items))
    titles = [slots[f"figure-panel-{at}"].layout["yaxis"]["title"]["text"][:3] for at in (0, 1)]
    assert titles == ["PC2", "PC3"]
    assert str(slots["figure-panel-list"]).count("Remove Not drawn") == 2


def test_names_that_differ_in_the_middle_keep_the_middle():
    names = [f"Long-term fertilised grassland, plot {number} (north slope)" for number in (1, 12)]
    assert [form.split("…")[1] for form in told_apart(names, 24).values()] == ["plot 1", "plot 12"]


def test_different_names_never_share_a_short_form():
    rng, words = random.Random(0), ["concentration", " of ", "lead", "_", "1", "12", " (mg)", "…", " "]
    for _ in range(500):
        names = {"".join(rng.choices(words, k=rng.randint(1, 9))) for _ in range(rng.randint(2, 40))}
        assert len(set(told_apart(names, rng.randint(8, 30)).values())) == len(names)


def test_a_pdf_has_the_size_and_the_text_of_its_figure():
    server = Flask(__name__)
    figure_routes.install(server, "/")
    text = '<text y="20" font-size="5" font-family="Arial, Arimo">α ≥ δ¹³C</text>'
    (page,) = PdfReader(io.BytesIO(server.test_client().post("/figure.pdf", data=sheet(text)).data)).pages
    assert [side * 25.4 / 72 for side in map(float, page.mediabox[2:])] == pytest.approx([89, 50], abs=0.01)
    assert page.extract_text().strip() == "α ≥ δ¹³C"
    assert server.test_client().get("/vendor/fonts/Another/normal.ttf").status_code == 404


@pytest.mark.parametrize(
    "svg",
    [
        b"no figure",
        sheet('<image href="picture.png"/>'),
        sheet("<filter/>"),
        sheet().replace(b"89mm", b"wide"),
        sheet("<g>" * 5_000 + "</g>" * 5_000),
    ],
    ids=["text", "linked file", "filter", "no size", "nested"],
)
def test_only_what_the_dialog_draws_becomes_a_pdf(svg):
    with pytest.raises(InputError, match="not a figure"):
        svg_to_pdf(svg)
