"""Guesses that go by the values: rows unlike the rows, and columns unlike the columns."""

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.options import Options
from pcascope.analysis.reading import read_like, read_table

WORDS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def measurements(generator, rows=24):
    values = generator.normal([7, 45, 300, 12], [0.5, 6, 30, 2], (rows, 4)).round(2)
    return pd.DataFrame(values, pd.Index([f"Pit {row}" for row in range(rows)], name="site"), list("wxyz"))


@pytest.fixture
def pits():
    return measurements(np.random.default_rng(0))


def lines_of(frame):
    return frame.to_csv(header=False).splitlines()


def with_subtotals(frame):
    blocks = [frame[start : start + 8] for start in range(0, len(frame), 8)]
    parts = [part for block in blocks for part in (block, block.sum().to_frame("Kreis").T)]
    return lines_of(pd.concat([*parts, frame.sum().to_frame("Land").T]).assign(z=lambda all: all.z % 17))


HEADERS = {
    "plain": ["site,w,x,y,z"],
    "stacked": ["Site,Soil,Soil,Soil,Soil", "Layer,Top,Top,Deep,Deep", "Code,pH,Sand,pH,Sand"],
    "years below": ["site,w,x,y,z", ",(g),(g),(%),(%)", ",2030,2030,2030,2030"],
    "years between": ["site,Output,,,", ",2011,,2012,", ",total,each,total,each"],
}
BODIES = {
    "plain": lambda frame, header: lines_of(frame),
    "subtotals": lambda frame, header: with_subtotals(frame),
    "pages": lambda frame, header: [*lines_of(frame[:9]), "Table 4,,,,", "", *header, *lines_of(frame[9:])],
    "means": lambda frame, header: lines_of(
        pd.concat([frame, frame.agg(["mean", "std"]).set_axis(["μ", "σ"])])
    ),
    "regions": lambda frame, header: [
        *lines_of(frame),
        *["", "Regions,,,,"],
        *lines_of(pd.DataFrame([frame.drop(frame.index[at::4]).mean() for at in range(3)], list("NES"))),
    ],
    "second table": lambda frame, header: [*lines_of(frame), "", "site,p,q,r,s", *lines_of(frame[::-1])],
}


def untidy(frame, header, body):
    return "\n".join([*HEADERS[header], *BODIES[body](frame, HEADERS[header])]) + "\n"


@pytest.mark.parametrize("seed", range(48))
def test_any_mix_of_untidy_forms_gives_the_table_back_or_a_question(seed, saved, analysed):
    generator = np.random.default_rng(seed)
    frame = measurements(generator, generator.choice([24, 32, 48]))
    header, body = list(HEADERS)[seed % 4], list(BODIES)[seed // 4 % 6]
    title, note = (generator.choice(["", text]) for text in ("Soil survey\n\n", "\nSource: the field book\n"))
    text = title + untidy(frame, header, body) + note
    if generator.random() < 0.5:
        text = text.replace(",", ";").replace(".", ",")
    text = text.replace("\n", generator.choice(["\n", "\r\n"]))
    source = saved(text.encode(generator.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])))
    table = read_table(source, Options())
    np.testing.assert_array_equal(read_table(source, Options(), guesses=table.guesses).cells, table.cells)
    if len(table.cells) != len(frame):
        (question,) = (notice for notice in table.notices if notice.level == "warning")
        table = read_table(source, Options(**question.remedies[0].options))
    expected = frame.assign(z=frame.z % 17) if body == "subtotals" else frame
    np.testing.assert_array_equal(analysed(table), expected)
    assert table.texts(table.names[0], np.arange(len(frame))) == list(frame.index)


@pytest.mark.parametrize("body", BODIES)
def test_no_guess_depends_on_the_units(body, pits, read):
    def guessed(unit):
        scaled = pits * unit
        frame = scaled.assign(z=scaled.w + scaled.x) if body == "subtotals" else scaled
        table = read(untidy(frame, "plain", body))
        return (
            table.origins.tolist(),
            table.guesses.reading.model_dump(exclude={"encoding"}),
            table.guesses.roles,
            len(table.notices),
        )

    assert guessed(1e-15) == guessed(1) == guessed(1e15)


@pytest.mark.parametrize(
    "draw",
    [
        lambda generator, shape: generator.normal(10, 1, shape).round(1),
        lambda generator, shape: generator.lognormal(3, 1.5, shape).round(),
        lambda generator, shape: (
            generator.lognormal(3, 1, (shape[0], 1)) * generator.lognormal(0, 0.1, shape)
        ).round(),
        lambda generator, shape: generator.poisson(0.7, shape),
        lambda generator, shape: generator.integers(1, 6, shape),
    ],
    ids=["normal", "skewed", "sizes", "counts", "ratings"],
)
def test_noise_keeps_all_its_rows_and_columns(draw, read, analysed):
    generator = np.random.default_rng(0)
    for shape in generator.integers([8, 3], [200, 15], (15, 2)):
        values = draw(generator, shape)
        table = read(pd.DataFrame(values).add_prefix("v").to_csv(index=False))
        np.testing.assert_array_equal(analysed(table), values)


def test_the_smallest_unit_is_no_row_of_minima_unless_the_maxima_follow(pits, read):
    assert len(read(pd.concat([pits, pits.agg(["min"]).set_axis(["Pit 24"])]).to_csv()).cells) == 25
    assert (
        len(read(pd.concat([pits, pits.agg(["min", "max"]).set_axis(["最小", "最大"])]).to_csv()).cells) == 24
    )


def test_header_rows_name_the_columns_together(pits, read):
    assert read(untidy(pits, "stacked", "plain")).names[1:3] == ("Soil Top pH", "Soil Top Sand")
    assert read(untidy(pits, "years between", "pages")).names[2:4] == (
        "Output 2011 each",
        "Output 2012 total",
    )


def test_a_name_above_each_block_of_columns(pits, read):
    table = read(
        "site,Soil,,,,Water,,,\n"
        + pd.concat([pits, pits[::-1].set_axis(pits.index)], axis=1).to_csv(header=False)
    )
    assert (len(table.cells), table.names[:3], table.names[5]) == (24, ("site", "Soil", "Soil (2)"), "Water")


def test_the_second_table_of_a_sheet_is_one_click_away(pits, read):
    text = untidy(pits, "plain", "second table")
    other = read(text, **read(text).notices[0].remedies[0].options)
    assert other.names == ("site", *"pqrs")
    np.testing.assert_array_equal(other.cells[:, 1:], pits[::-1])


def test_a_row_named_like_the_whole_is_a_question(pits, read):
    text = pits.rename({"Pit 0": "Whole country"}).to_csv()
    (question,) = read(text).notices
    answered = read(text, **question.remedies[0].options)
    assert (len(answered.cells), answered.origins[0], answered.notices) == (23, 3, ())


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (np.cumsum(np.random.default_rng(0).integers(1, 400, 24)) + 7_300_000, "identifier"),
        (np.repeat([1, 5, 8], [9, 5, 10]), "class code"),
        (np.repeat(np.arange(1, 13), 2), "class code"),
        (np.tile([1, 2, 3], 8), "class code"),
    ],
)
def test_a_leading_code_is_set_aside_aloud(cells, reason, pits, read):
    table = read(pits.reset_index().set_axis(pd.Index(cells, name="k")).to_csv())
    assert table.guesses.reasons == {"k": reason}
    assert table.notices[0].remedies[0].roles == {"k": "variable"}


def test_samples_with_a_column_of_flags_each(read, analysed):
    values = np.random.default_rng(0).normal(100, 80, (30, 8)).round()
    genes = pd.DataFrame({"About": "a transcript", "Probe": [f"M{row}_s_at" for row in range(30)]})
    for sample, column in enumerate(values.T):
        genes[f"S{sample}"], genes[f"call {sample}"] = column, "P"
    np.testing.assert_array_equal(analysed(read(genes.to_csv(index=False))), values.T)


@pytest.mark.parametrize("names", [False, True])
def test_a_triangle_of_correlations_whose_rows_end_early(names, pits, read):
    matrix = pits.corr().round(2)
    rows = [[name] * names + [*map(str, matrix.iloc[at, : at + 1])] for at, name in enumerate(matrix)]
    table = read("\n".join(map(" ".join, [list(matrix)] * names + rows)))
    assert table.matrix == "correlation"
    np.testing.assert_array_equal(table.cells[:, 1:], matrix)


def test_a_measurement_that_the_rows_are_sorted_by_is_analysed_and_pointed_out(pits, read):
    ages = pd.Index(np.sort(np.random.default_rng(0).integers(20, 70, 24)), name="k")
    table = read(pits.set_axis(ages).to_csv())
    assert (table.guesses.roles, table.notices[0].remedies[0].roles) == ({}, {"k": "metadata"})


def test_numbers_with_letters_among_them_are_names(pits, read):
    codes = [*map(str, range(1, 20)), "2A", "2B", "21", "22", "971"]
    assert read(pits.set_axis(codes).rename_axis("dep").to_csv()).texts("dep", np.arange(24)) == codes


@pytest.mark.parametrize("unit", [1e-15, 1, 1e15])
def test_a_rounding_residue_is_no_variable_but_a_tiny_measurement_is(unit, pits, read):
    frame = pits.assign(
        check=(pits.w + pits.x + pits.y) - pits.y - pits.x - pits.w, tiny=(pits.z - 12) * 1e-15
    )
    assert read((frame * unit).to_csv()).guesses.reasons == {"check": "rounding residue"}


def test_a_reference_value_beside_named_wavelengths(read):
    spectra = pd.DataFrame(np.random.default_rng(0).random((9, 41)))
    spectra.columns = ["moisture", *(f"NIR.{900 + 2 * at} nm" for at in range(40))]
    assert read(spectra.to_csv(index=False)).guesses.roles == {"moisture": "metadata"}


def test_units_in_cells(pits, read, saved, analysed):
    text = pits.assign(x=pits.x.astype(str) + " mg/l").to_csv()
    table = read(text)
    np.testing.assert_array_equal(analysed(table), pits)
    np.testing.assert_array_equal(analysed(read_like(saved(text), table, Options())), pits)
    assert "x" in read(text, **table.notices[0].remedies[0].options).levels


def test_differing_units_are_not_mixed_unasked(pits, read, analysed):
    text = pits.assign(x=pits.x.astype(str) + np.tile([" kg", " lbs"], 12)).to_csv()
    table = read(text)
    assert "x" in table.levels
    np.testing.assert_array_equal(analysed(read(text, **table.notices[0].remedies[0].options)), pits)


@pytest.mark.parametrize(
    "words",
    [WORDS, ["Never", "Rarely", "Sometimes", "Often", "Always"],
     ["Pas du tout d’accord", "Pas d'accord", "Neutre", "D'accord", "Tout à fait d'accord"]],
)  # fmt: skip
def test_ratings_in_words(words, read, saved, analysed):
    generator = np.random.default_rng(0)
    answers = pd.DataFrame(generator.integers(1, 6, (40, 8))).add_prefix("Q")
    survey = answers.map(lambda step: words[step - 1]).assign(years=generator.integers(18, 80, 40))
    table = read(survey.to_csv(index=False))
    np.testing.assert_array_equal(analysed(table), answers)
    one = read_like(
        saved(survey[:1].replace(survey.Q0[0], "Don't know").to_csv(index=False)), table, Options()
    )
    np.testing.assert_array_equal(analysed(one), answers[:1].replace(answers.Q0[0], np.nan))
    assert len(read(survey.to_csv(index=False), **table.notices[0].remedies[0].options).levels) == 8
