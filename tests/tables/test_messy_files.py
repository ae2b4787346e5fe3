"""The files in tests/data/messy, and the outside tables."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from bpnn.errors import TableError
from bpnn.tables import read_table

MESSY = Path(__file__).parents[1] / "data" / "messy"
SUITE = Path(__file__).parents[3] / "shared" / "data" / "suite"
EXPECTED = json.loads((MESSY / "expected.json").read_text(encoding="utf-8"))
SAME = [entry["file"] for entry in EXPECTED if entry["expect"] == "same"]
EXTRA = {"id_column.xlsx": ["序号"], "empty_column.xlsx": ["预测值"]}


@pytest.fixture(scope="module")
def clean():
    frame = pd.read_csv(MESSY / "clean.csv")
    return frame.astype({"土壤": "category", "品质": "category", "日照": float})


def gaps(table):
    rows, columns = np.nonzero(table.frame.isna().to_numpy())
    return [(row + 1, table.frame.columns[at]) for row, at in zip(rows, columns, strict=True)]


@pytest.mark.parametrize("file", [*SAME, "unit_suffix.csv"])
def test_a_habit_does_not_change_the_table(file, clean):
    for hints in ({}, {"wanted": ["产量"]}):
        table = read_table(MESSY / file, **hints)
        assert_frame_equal(table.frame.drop(columns=EXTRA.get(file, [])), clean, check_exact=True)
    assert table.warnings == []


@pytest.mark.parametrize("file", [*SAME, "no_header.csv"])
def test_a_habit_does_not_change_the_rows_to_predict(file, clean):
    known = {name: "text" if name in ("土壤", "品质") else "number" for name in clean}
    table = read_table(MESSY / file, known=known, wanted=list(known)[:-1])
    assert_frame_equal(table.frame[list(known)], clean, check_exact=True)


def test_markers_and_errors_are_gaps():
    table = read_table(MESSY / "missing_markers.csv")
    names = ["温度", "湿度", "施肥量", "日照"] * 2
    assert gaps(table) == list(zip(range(5, 90, 12), names, strict=True))
    assert table.unreadable == []
    assert gaps(read_table(MESSY / "error_cells.xlsx")) == [(8, "湿度"), (60, "产量")]
    assert gaps(read_table(MESSY / "blank_targets.xlsx")) == [(n, "产量") for n in range(116, 121)]


def test_typos_are_named_by_address_and_kept_for_output():
    table = read_table(MESSY / "typos.csv")
    assert table.unreadable == [(11, "温度", "B13", "2O.5"), (69, "温度", "B71", "25..3")]
    assert gaps(table) == [(12, "温度"), (70, "温度")]
    assert 'B13: "2O.5"' in table.warnings[0]
    assert table.cells["温度"][[0, 11]].tolist() == [26.4, "2O.5"]


def test_repeated_and_missing_names_become_distinct(clean):
    assert list(read_table(MESSY / "duplicate_names.csv").frame)[1:3] == ["温度", "温度_2"]
    table = read_table(MESSY / "no_header.csv")
    assert not table.has_header
    assert_frame_equal(table.frame, clean.set_axis([f"column {c}" for c in "ABCDEFG"], axis=1))


def test_formulas_and_tags_are_labels():
    assert "=1+1" in read_table(MESSY / "formula_text.csv").frame["土壤"].cat.categories
    assert read_table(MESSY / "html_text.csv").frame["土壤"].str.startswith("<script>").any()


@pytest.mark.parametrize(
    ("file", "said"),
    [
        ("title_rows.csv", "rows 1-2"),
        ("blank_rows_columns.csv", "rows 42, 83-84"),
        ("total_footer.xlsx", 'row 122 ("合计"), row 123 ("平均")'),
        ("footnote.xlsx", "row 123"),
        ("units_row.csv", "Row 2"),
        ("gbk.csv", "gb18030"),
        ("cased_labels.csv", '"a级" → "A级"'),
    ],
)
def test_notes_say_what_was_done(file, said):
    assert said in " ".join(read_table(MESSY / file).notes)


@pytest.mark.parametrize(
    ("file", "address"),
    [("clean.csv", "B4"), ("starts_at_c4.xlsx", "Sheet1!D7"), ("transposed.xlsx", "Sheet1!D2")],
)
def test_addresses_are_those_in_the_file(file, address):
    assert read_table(MESSY / file).address(2, "温度") == address


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("empty.csv", "is empty"),
        ("header_only.csv", "no data rows"),
        ("truncated.xlsx", "damaged or incomplete"),
        ("picture.csv", r"image \(PNG\)"),
        ("absent.csv", "no file"),
        (".", "folder"),
    ],
)
def test_a_refusal_names_the_cause(file, cause):
    with pytest.raises(TableError, match=cause):
        read_table(MESSY / file)


@pytest.mark.shared
def test_the_outside_tables_keep_every_row_column_and_type():
    for entry in json.loads((SUITE / "index.json").read_text(encoding="utf-8")):
        table = read_table(SUITE / entry["file"], wanted=entry["target"])
        text = {name for name in table.frame if table.kind(name) == "text"}
        assert table.frame.shape == (entry["rows"], entry["columns"])
        assert text - set(entry["target"]) == set(entry["categorical"])
        assert table.frame.isna().sum().sum() == entry["missing_cells"]
        assert table.warnings == []
