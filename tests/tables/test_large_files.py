"""Files of many blocks, with the blocks made small, and the limits."""

import gzip

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from bpnn.errors import TableError
from bpnn.tables import delimited, limits, read_pieces, read_table


def long_file(folder, delimiter, mark):
    rows = [
        [str(100 + n), ("砂土", "壤土")[n % 2], f"{n % 97}{mark}25", str(n)] for n in range(900)
    ]
    rows[300][0], rows[400][2], rows[500][2], rows[600][1] = "007", "2O", "NA", '"two\nlines"'
    rows[650][1], rows[700], rows[800] = "NA", [], ["id", "soil", "x", "y"]
    rows[750].append("stray")
    rows = [["标题"], ["id", "soil", "x", "y"], *rows, ["合计", "-", "1", "2"], ["注：完"]]
    path = folder / "long.csv"
    path.write_bytes("\r\n".join(map(delimiter.join, rows)).encode("gbk"))
    return path


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ","), (" ", "."), ("，", ".")])
def test_blocks_and_pieces_give_the_table_that_one_look_gives(
    tmp_path, monkeypatch, delimiter, mark
):
    path = long_file(tmp_path, delimiter, mark)
    at_once = read_table(path)
    assert at_once.frame.shape == (898, 4)
    monkeypatch.setattr(delimited, "HEAD", 1000)
    monkeypatch.setattr(delimited, "BLOCK", 700)
    in_blocks = read_table(path)
    assert_frame_equal(in_blocks.frame, at_once.frame)
    assert in_blocks.warnings == at_once.warnings
    assert in_blocks.cells["id"][300] == "007"
    pieces = list(read_pieces(path))
    assert len(pieces) > 5
    joined = pd.concat([piece.frame for piece in pieces], ignore_index=True)
    assert_frame_equal(joined.astype(object), at_once.frame.astype(object))
    assert [cell.address for piece in pieces for cell in piece.unreadable] == ["C403"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_regular_long_file_keeps_its_codes_and_addresses(read_text, monkeypatch, encoding):
    monkeypatch.setattr(delimited, "HEAD", 1000)
    rows = [f"{n},{n}.5,壤土" for n in range(500)]
    table = read_text("标题", "", "id,x,土壤", *rows, "", "007,2O,NA", saved_as=encoding)
    assert table.frame["x"][:500].tolist() == [n + 0.5 for n in range(500)]
    assert table.cells.iloc[-1].tolist() == ["007", "2O", "NA"]
    assert [cell.address for cell in table.unreadable] == ["B505"]


def test_a_long_file_on_its_side_is_turned_whole(read_text, monkeypatch):
    monkeypatch.setattr(delimited, "HEAD", 100)
    table = read_text(*(f"x{n}," + f"{n}.5," * 30 for n in range(60)), transpose=True)
    assert table.frame.shape == (30, 60)
    assert table.frame["x59"].tolist() == [59.5] * 30


def test_chinese_that_first_appears_far_down_decides_the_encoding(read_text):
    table = read_text("name,y", *[f"{'a' * 200},1"] * 6000, "温度传感器,2", saved_as="gbk")
    assert table.frame["name"].iloc[-1] == "温度传感器"


def test_a_packed_file_is_read_up_to_the_limit(tmp_path, monkeypatch):
    path = tmp_path / "table.csv.gz"
    path.write_bytes(gzip.compress(b"a,y\n" + b"1,2\n" * 100))
    assert read_table(path).frame.shape == (100, 2)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    with pytest.raises(TableError, match="more than"):
        read_table(path)


@pytest.mark.parametrize("limit", ["FILE_BYTES", "CELLS", "COLUMNS"])
def test_a_text_file_past_a_limit_is_refused(read_text, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(TableError, match="bpnn reads"):
        read_text("a,b,y", "1,2,3")


@pytest.mark.parametrize("limit", ["WORKBOOK_BYTES", "UNPACKED_BYTES", "SHEET_CELLS"])
def test_a_workbook_past_a_limit_is_refused(workbook, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(TableError, match="bpnn reads"):
        read_table(workbook(data=[["a", "y"], [1, 2]]))


@pytest.mark.parametrize("corner", ["XFD1048576", "CP1048576"])
def test_a_stray_cell_is_refused_by_address(workbook, corner):
    with pytest.raises(TableError, match=corner):
        read_table(workbook(lambda sheet: sheet.write(corner, "x"), data=[["a", "y"], [1, 2]]))


def test_a_far_cell_that_is_only_formatted_does_no_harm(workbook):
    def format_far_cell(sheet):
        sheet.write_blank("XFD1048576", None, sheet.default_date_format)

    assert read_table(workbook(format_far_cell, data=[["a", "y"], [1, 2]])).frame.shape == (1, 2)
