"""Headers, footers, orientation, pivots and sample sheets."""

import io
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.reading import likeness, read_like, read_table

LAYOUTS = {
    "sep line": lambda text: "sep=,\n" + text,
    "export details": lambda text: "Instrument,ABC\nGain,12\n" + text,
    "padded title": lambda text: "Results,,,,\n,,,,\n" + text,
    "comment with separators": lambda text: "# one, two, three, four\n" + text,
    "code fence": lambda text: f"```csv\n{text}```\n",
    "units": lambda text: text.replace("\n", "\nunit,mg/L,mg/L,mg/L,mg/L\n", 1),
    "no units": lambda text: text.replace("\n", "\n,-,-,-,-\n", 1),
    "groups above": lambda text: ",Left,Left,Right,Right\n" + text,
    "short header": lambda text: text.removeprefix("name,"),
    "offset": lambda text: "".join(f",{line}\n" for line in text.splitlines()),
    "repeated header": lambda text: text.replace("s6,", "name,a,b,c,d\ns6,"),
    "blank rows": lambda text: text.replace("s6,", "\n,,,,\n  \ns6,") + ",,,,\n",
    "footer": lambda text: text + "Total,1,2,3,4\nValues are means of three,,,,\n* estimated, roughly\n",
    "detection limits": lambda text: text.replace("\n", "\nLOD,0.1,0.2,0.5,1\n", 1).removeprefix("name"),
    "names in two rows": lambda text: "name,Ions,,,\n" + text.removeprefix("name"),
    "unassigned reads": lambda text: text + "__no_feature,900,800,700,600\n",
    "markdown": lambda text: "".join(
        f"| {line.replace(',', ' | ')} |\n"
        for line in text.replace("\n", "\n---,--:,---,---,---\n", 1).splitlines()
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_surrounds_the_table_is_left_out(layout, read, frame, analysed):
    pd.testing.assert_frame_equal(
        analysed(read(LAYOUTS[layout](frame.to_csv()))), frame.reset_index(drop=True)
    )


def test_a_clean_file_needs_no_notice(read, frame):
    table = read(frame.to_csv())
    assert table.notices == ()
    assert table.preview[0] == ("name", "a", "b", "c", "d")
    assert (table.guesses.reading.separator, table.guesses.reading.header_rows) == ("comma", 1)


def test_unlabelled_sums_are_a_footer_that_can_be_kept(read, frame):
    text = pd.concat([frame, frame.sum().to_frame().T]).to_csv(index=False)
    table = read(text)
    assert len(table.cells) == 12
    assert len(read(text, **table.notices[0].remedies[0].options).cells) == 13


@pytest.mark.parametrize("above", [True, False])
def test_totals_among_the_rows_are_left_out_and_can_be_kept(above, frame, read, saved, analysed):
    runs = [[run, run.sum().to_frame("Subtotal").T] for run in (frame[:5], frame[5:])]
    parts = [part for run in runs for part in (run[::-1] if above else run)]
    source = saved(pd.concat([frame.sum().to_frame("Total").T, *parts]).to_csv())
    table = read_table(source, Options())
    np.testing.assert_array_equal(analysed(table), frame)
    assert table.texts("Column 1", np.arange(12)) == list(frame.index)
    np.testing.assert_array_equal(read_table(source, Options(), guesses=table.guesses).cells, table.cells)
    assert len(read_table(source, Options(**table.notices[0].remedies[0].options)).cells) == 15


def test_a_row_that_is_only_named_like_a_total_stays(frame, read):
    assert len(read(frame.rename({"s3": "Total SA"}).to_csv()).cells) == 12


def test_tabs_doubled_for_alignment(frame, read, analysed):
    text = frame.to_csv(sep="\t", header=False, index=False).replace("\t", "\t\t", 1)
    np.testing.assert_array_equal(analysed(read(text)), frame)


@pytest.mark.parametrize("remark", [" ± 0.3a", "ab", " p", "**"])
@pytest.mark.parametrize("every", [1, 2])
def test_numbers_with_remarks(remark, every, frame, read, analysed, said):
    cells = [f"{value}{remark * (row % every == 0)}" for row, value in enumerate(frame.b)]
    table = read(frame.assign(b=cells).to_csv())
    np.testing.assert_array_equal(analysed(table), frame)
    assert "leading number" in said(table)


def test_ratings_whose_ends_are_named(read, analysed):
    answers = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (60, 6))).add_prefix("Q")
    text = answers.replace({1: "1 - Never", 5: "5 - Always"}).rename_axis("id").to_csv()
    np.testing.assert_array_equal(analysed(read(text)), answers)


@pytest.mark.parametrize("levels", [("3 d", "7 d"), ("1a", "1b"), ("1 - north", "2 - south")])
def test_levels_that_start_with_a_number_stay_text(levels, frame, read):
    assert read(frame.assign(arm=levels * 6).to_csv()).levels["arm"] == levels


@pytest.mark.parametrize("row", ["Max,5,5,5,5", "s12,,,,", "SD,4,6,5,5"])
def test_a_last_observation_is_not_a_footer(row, read, frame):
    assert len(read(frame.to_csv() + row).cells) == 13


@pytest.mark.parametrize("first", ["5.1", "", "about 5"])
def test_no_header(first, read, frame):
    text = f"{first},2.2,6.1,4,x\n" + frame.assign(kind="x").to_csv(header=False, index=False)
    assert read(text).cells.shape == (13, 5)


@pytest.mark.parametrize("names", ["0,1,2,3", "2001,2002,2005,2010", "400.5,410.2,421,433.3"])
def test_numeric_header(names, read, frame):
    table = read(names + "\n" + frame.to_csv(header=False, index=False))
    assert (table.names, len(table.cells)) == (tuple(names.split(",")), 12)


def test_two_numeric_header_rows(read, said):
    spectra = np.random.default_rng(0).normal(0, 0.1, (10, 30))
    axes = pd.DataFrame([np.arange(400, 430), 1e7 / np.arange(400, 430)], ["nm", "per cm"])
    table = read(pd.concat([axes, pd.DataFrame(spectra, list("abcdefghij"))]).to_csv(header=False))
    np.testing.assert_array_equal(table.cells[:, 1:], spectra)
    assert "2 rows as the header" in said(table)


def test_repeated_blank_and_merged_names(read, frame):
    body = frame.to_csv(header=False)
    assert read("name,a,a,,a (2)\n" + body).names == ("name", "a", "a (3)", "Column 4", "a (2)")
    assert read("name,a,b,c,d,,,,,,\n" + body).names == ("name", *"abcd")
    assert read("name,Soil,,c,d\n,pH,Sand,,\n" + body).names == ("name", "pH", "Sand", "c", "d")
    assert read(",L,,R,\nname,x,y,x,y\n" + body).names == ("name", "L x", "L y", "R x", "R y")


@pytest.fixture
def counts():
    generator = np.random.default_rng(0)
    values = generator.poisson(generator.lognormal(4, 2, (40, 1)), (40, 6))
    return pd.DataFrame(values, [f"f{row}x" for row in range(40)], list("ABCDEF"))


@pytest.mark.parametrize(
    "evidence",
    [
        lambda counts: counts.rename_axis("gene_id"),
        lambda counts: counts.set_axis([f"ENSG{row:011}" for row in range(40)]),
        lambda counts: counts.set_axis([f"SRR10{column}" for column in range(6)], axis=1),
        lambda counts: counts.set_axis(pd.Index(range(400, 440), name="Wavelength (nm)")),
        lambda counts: counts.rename_axis("gene").assign(symbol="x", gene_length=range(900, 940)),
        lambda counts: counts.assign(baseMean=counts.mean(axis=1), log2FoldChange=0.5, padj=0.01),
        lambda counts: counts.add_prefix("LFQ intensity ").rename_axis("Protein IDs").assign(Score=0.5),
        lambda counts: counts.rename_axis("#OTU ID").assign(taxonomy="Bacteria; Firmicutes"),
    ],
)
def test_strong_evidence_puts_observations_in_columns(evidence, counts, saved, analysed):
    source = saved(evidence(counts).to_csv(sep="\t"))
    table = read_table(source, Options())
    np.testing.assert_array_equal(read_table(source, Options(), guesses=table.guesses).cells, table.cells)
    np.testing.assert_array_equal(analysed(table), counts.T)
    assert table.notices[0].remedies[0].options == {"observations": "rows"}


def test_one_indicator_for_many_countries_stays_in_rows(frame, read, analysed):
    frame.columns = range(2001, 2005)
    frame.insert(0, "Indicator Name", "GDP")
    np.testing.assert_array_equal(analysed(read(frame.to_csv())), frame.iloc[:, 1:])


def test_weak_evidence_asks(counts, read, analysed):
    table = read(counts.to_csv())
    (question,) = table.notices
    assert (len(table.cells), question.level) == (40, "warning")
    np.testing.assert_array_equal(analysed(read(counts.to_csv(), **question.remedies[0].options)), counts.T)


def test_weak_evidence_asks_wherever_the_names_are(counts, read):
    for text in (
        counts.assign(names=counts.index).to_csv(index=False),
        counts.assign(kind="x").set_index("kind", append=True).swaplevel().to_csv(),
    ):
        (question,) = read(text).notices
        assert question.remedies[0].options == {"observations": "columns"}


def test_a_row_of_class_codes_may_have_a_gap(counts, read, analysed):
    table = read(counts.to_csv().replace("\n", "\nLabel,0,,0,1,1,1\n", 1))
    np.testing.assert_array_equal(analysed(table), counts.T)


def test_sample_names_above_unnamed_rows_ask(counts, read):
    (question,) = read(counts.set_axis([f"GSM10{n}" for n in range(6)], axis=1).to_csv(index=False)).notices
    assert question.remedies[0].options == {"observations": "columns"}


def test_compounds_with_their_properties_stay_in_rows(read, frame):
    table = read((frame * [1, 100, 0.01, 5000]).rename_axis("compound").to_csv())
    assert (len(table.cells), table.notices) == (12, ())


def test_annotation_rows_and_columns(counts, read, analysed):
    counts.insert(0, "pathway", "up")
    text = counts.to_csv().replace("\n", "\nER,,1,0,1,1,0,0\nClass,,x,x,x,y,y,y\n", 1)
    table = read(text)
    np.testing.assert_array_equal(analysed(table), counts.iloc[:, 1:].T)
    assert table.guesses.roles == {"Observation": "label", "ER": "metadata", "Class": "metadata"}
    assert (table.guesses.group, table.levels["Observation"]) == ("Class", tuple("ABCDEF"))


@pytest.fixture
def long(frame):
    wide = frame.assign(site=["x", "y"] * 6).rename_axis("Sample").reset_index()
    return wide.melt(["Sample", "site"], var_name="Target Name", value_name="CT")


def test_a_long_table_is_pivoted_and_its_replicates_averaged(long, frame, read, analysed, said):
    table = read(pd.concat([long, long.assign(CT=long.CT + 2)]).assign(Tm=np.linspace(70, 80, 96)).to_csv())
    np.testing.assert_allclose(analysed(table), frame + 1)
    assert table.guesses.group == "site"
    assert "CT" in table.long_columns
    assert "48 combinations" in said(table)


def test_replicates_stay_rows_where_their_averages_would_be_too_few(long, frame, read, analysed):
    two = long[long.Sample.isin(["s0", "s1"])]
    table = read(pd.concat([two, two.assign(CT=two.CT + 1)]).to_csv(index=False))
    np.testing.assert_allclose(analysed(table), pd.concat([frame[:2], frame[:2] + 1]))
    assert table.levels["Sample"] == ("s0", "s1", "s0 (2)", "s1 (2)")
    assert table.notices[-1].level == "warning"


def test_rows_that_differ_in_a_factor_are_not_averaged_in_silence(long, read):
    table = read(pd.concat([long.assign(organ="leaf"), long.assign(organ="root")]).to_csv(index=False))
    assert (table.notices[-1].level, "differ in organ" in table.notices[-1].text) == ("warning", True)


def test_a_doubtful_long_table_asks(long, frame, read, analysed):
    text = long.set_axis(["lake", "site", "what", "amount"], axis=1).to_csv(index=False)
    (question,) = read(text).notices
    np.testing.assert_array_equal(analysed(read(text, **question.remedies[0].options)), frame)


def test_a_sample_sheet_joins_by_name_in_any_order(frame, saved, said):
    sheet = saved("diet,sample\n" + "".join(f"{'xy'[i % 2]},S{i}\n" for i in (99, *range(11, 0, -1))))
    source = saved(frame.to_csv())
    table = read_table(source, Options(samples="reference"), samples=sheet)
    assert table.texts("diet", np.arange(4)) == ["", "y", "x", "y"]
    assert (table.guesses.group, table.guesses.reading.samples) == ("diet", None)
    assert "1 observation: s0." in said(table)
    assert "S99" in said(table)
    again = read_table(source, Options(), samples=sheet, guesses=table.guesses)
    assert (again.names, again.notices, again.guesses) == (table.names, table.notices, table.guesses)


def test_a_running_number_never_beats_a_name(frame, saved, said):
    sheet = pd.DataFrame({"name": frame.index[:0:-1], "site": list("xxxxxyyyyyy")}, range(1, 12))
    source = saved(frame.reset_index().set_axis(range(1, 13)).to_csv())
    table = read_table(source, Options(), samples=saved(sheet.to_csv()))
    assert table.texts("site", np.arange(12)) == ["", *"yyyyyyxxxxx"]
    assert "its column “name” matches the table's “name”" in said(table)
    by_position = read_table(source, Options(join_by="Column 1"), samples=saved(sheet.to_csv()))
    assert by_position.texts("site", np.arange(12)) == [*"xxxxxyyyyyy", ""]
    assert by_position.notices[0].level == "warning"


def test_numeric_names_join_and_are_not_analysed(frame, saved, analysed):
    tubes = [412, 17, 230, 95, 301, 8, 150, 77, 260, 33, 501, 64]
    sheet = pd.DataFrame({"Age": range(30, 18, -1), "Tube": tubes[::-1]})
    source = saved(frame.assign(Tube=tubes).to_csv(index=False))
    table = read_table(source, Options(), samples=saved(sheet.to_csv(index=False)))
    assert table.column("Age").tolist() == list(range(19, 31))
    np.testing.assert_array_equal(analysed(table), frame)


def test_a_sample_sheet_is_found_in_its_workbook_and_can_be_chosen(frame, saved):
    data = io.BytesIO()
    with pd.ExcelWriter(data) as book:
        frame.reset_index(drop=True).to_excel(book, sheet_name="Standards", index=False)
        pd.DataFrame({"diet": "old"}, frame.index[:4]).to_excel(book, sheet_name="Pilot")
        pd.DataFrame({"diet": "new"}, frame.index).to_excel(book, sheet_name="Samples")
    source, sheet = saved(frame.to_csv()), saved(data.getvalue())
    table = read_table(source, Options(), samples=sheet)
    assert (table.levels["diet"], table.guesses.reading.samples_sheet) == (("new",), "Samples")
    assert table.sample_sheets == ("Standards", "Pilot", "Samples")
    assert read_table(source, Options(samples_sheet="Pilot"), samples=sheet).levels["diet"] == ("old",)


def test_a_sample_sheet_settles_the_orientation(counts, saved):
    sheet = saved("sample,diet\n" + "".join(f"{name},x\n" for name in "FEDCBA"))
    assert len(read_table(saved(counts.to_csv()), Options(), samples=sheet).cells) == 6


@pytest.mark.parametrize(
    ("sheet", "cause"), [("n,g\nq,x\n", "No name"), ("n,g\ns1,x\ns1,y\n", "different rows")]
)
def test_a_sample_sheet_that_cannot_join(sheet, cause, frame, saved):
    with pytest.raises(InputError, match=cause):
        read_table(saved(frame.to_csv()), Options(), samples=saved(sheet))


def test_a_second_table_has_the_types_and_codes_of_the_first(frame, read, saved):
    training = read(frame.assign(batch=["01", "x"] * 6).to_csv(), missing_codes=["-9"])
    table = read_like(saved("name;a;b;c;d;batch\n007;1,5;-9;lost;4;01\n"), training, Options())
    np.testing.assert_array_equal(table.cells[0, 1:5], [1.5, np.nan, np.nan, 4])
    assert table.levels == {"name": ("007",), "batch": ("01",)}


def test_a_second_table_has_the_shape_of_the_first(counts, long, read, saved, analysed):
    training = read(counts.to_csv(), observations="columns")
    np.testing.assert_array_equal(
        analysed(read_like(saved(counts[["B"]].to_csv()), training, Options())), [counts.B]
    )
    one = long[long.Sample == "s3"]
    table = read_like(saved(one.to_csv(index=False)), read(long.to_csv(index=False)), Options())
    np.testing.assert_array_equal(analysed(table), [one.CT])


NEW_ROWS = {
    'p,"1,234",2,3,4': [1234, 2, 3, 4],
    'q,"1,5","2,5","3,5","4,5"': [1.5, 2.5, 3.5, 4.5],
    "r,400,410,420,430": [400, 410, 420, 430],
    "s,lost,lost,lost,4": [np.nan, np.nan, np.nan, 4],
    "v,1±2,2±2,3±2,4±2": [1, 2, 3, 4],
    "t,,,,4": [np.nan, np.nan, np.nan, 4],
    "u,1.234,0.1,0.1,0.1": [1.234, 0.1, 0.1, 0.1],
}


@pytest.mark.parametrize("header", ["name,a,b,c,d\n", ""])
def test_a_new_row_is_read_alike_in_any_company(header, frame, read, saved):
    training = read(frame.to_csv(header=bool(header)))
    for rows in (rows for count in (1, 2) for rows in permutations(NEW_ROWS, count)):
        table = read_like(saved(header + "\n".join(rows)), training, Options())
        np.testing.assert_array_equal(table.cells[:, 1:], [NEW_ROWS[row] for row in rows], str(rows))


def test_a_second_table_has_the_decimal_marks_of_the_first(frame, read, saved):
    training = read(frame.assign(d=frame.d.astype(str)).to_csv(sep=";", decimal=","))
    table = read_like(saved("name;a;b;c;d\nx;1,234;1.234;0.5;1.234\n"), training, Options())
    np.testing.assert_array_equal(table.cells[0, 1:], [1.234, 1234, 0.5, 1.234])


def test_a_second_table_may_have_titles_and_units_of_its_own(frame, read, saved, analysed, monkeypatch):
    training = read(frame.to_csv())
    source = saved("New batch\n" + frame.to_csv().replace("\n", "\n,g,g,cm,cm\n", 1))
    table = read_like(source, training, Options())
    np.testing.assert_array_equal(analysed(table), frame)
    for guess in ("guess_skip", "guess_header_rows", "typed_like"):
        monkeypatch.delattr(likeness, guess)
    again = read_like(source, training, Options(), guesses=table.guesses)
    np.testing.assert_array_equal(again.cells, table.cells)
    assert again.notices == table.notices != ()
