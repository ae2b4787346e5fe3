"""Random tables, saved with random combinations of habits, read back the same."""

import csv
import io
import random
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from bpnn.errors import TableError
from bpnn.tables import read_table

MESSY = Path(__file__).parents[1] / "data" / "messy"
NAMES = ["温度", "湿度 (%)", "yield", "pH", "Na", "x1", "flow rate", "日照[h]", "28d强度", "Y2"]
LABELS = [["壤土", "砂土", "黏土"], ["有", "无"], ["red wine", "none"], ["good", "average", "poor"]]
DATES = ["%Y-%m-%d", "%Y/%m/%d", "{0.year}年{0.month}月{0.day}日", "%d.%m.%Y", "%d %b %Y"]
TITLES = [["表1 田间试验记录"], ["Results of the spring trial, 2024"], ["Operator:", "Li"], []]
FULL_WIDTH = str.maketrans("0123456789.", "０１２３４５６７８９．")


def random_table(rng):
    rows = rng.choice([15, 24, 60])
    kinds = [
        rng.choice(["real", "real", "whole", "text", "date"]) for _ in range(rng.randint(1, 6))
    ]
    kinds.append("real")
    columns = {}
    for name, kind in zip(rng.sample(NAMES, len(kinds)), kinds, strict=True):
        if kind == "text":
            labels = rng.choice(LABELS)
            values = rng.sample([labels[row % len(labels)] for row in range(rows)], rows)
        elif kind == "date":
            values = [datetime(2020, 1, 1) + timedelta(rng.randrange(900)) for _ in range(rows)]
        else:
            scale = rng.choice([10, 100, 9000])
            digits = 0 if kind == "whole" else rng.choice([1, 2])
            values = [round(rng.uniform(-scale / 5, scale), digits) + 0.0 for _ in range(rows)]
            if rng.random() < 0.3 and len(kinds) > 2 and len(columns) < len(kinds) - 1:
                values[rng.randrange(rows)] = None
        columns[name] = values
    return columns


def typed(values, rng, style):
    """One column as somebody might type it."""
    date, group, unit = rng.choice(DATES), rng.random() < 0.2, rng.choice(["", "", "", "", "kg"])
    as_text = not style["workbook"] or rng.random() < 0.3
    cells = []
    for row, value in enumerate(values):
        if value is None:
            value = rng.choice(["NA", "-", "无", "#N/A", "NA" if style["spaces"] else ""])
        elif isinstance(value, str):
            value = rng.choice([value, value, f" {value} "])
        elif isinstance(value, datetime) and as_text:
            value = value.strftime(date) if "%" in date else date.format(value)
        elif as_text:
            value = format(value, "," if group else "").removesuffix(".0")
            if style["comma"]:
                value = value.translate(str.maketrans(".,", ",."))
            if style["full_width"] and row % 4 == 0:
                value = value.translate(FULL_WIDTH)
            value += unit
        cells.append(value)
    return cells


def save_untidily(columns, folder, rng):
    """Returns the path, and whether it has a header."""

    def chance(share):
        return rng.random() < share

    workbook = chance(0.4)
    delimiter = None if workbook else rng.choice([",", ",", ";", "\t", " "])
    spaces = delimiter == " "
    style = {
        "workbook": workbook,
        "spaces": spaces,
        "comma": delimiter in (";", "\t") and chance(0.5),
        "full_width": chance(0.2),
    }
    rows = [
        list(row) for row in zip(*(typed(v, rng, style) for v in columns.values()), strict=True)
    ]
    numeric = [any(isinstance(value, float) for value in values) for values in columns.values()]
    turned = not spaces and chance(0.1)
    has_header = turned or chance(0.85)
    top = [list(columns)] if has_header else []
    if has_header and not spaces and chance(0.25):
        top.append([rng.choice(["kg", "℃", "(mm)", "万元"]) if is_ else "" for is_ in numeric])
    if has_header and not spaces and not turned and len(columns) > 3 and chance(0.2):
        top.insert(0, ["conditions", *[""] * (len(columns) - 2), "result"])
    if has_header and not turned and chance(0.1):
        rows.insert(rng.randrange(5, len(rows)), list(columns))
    if not spaces and not turned and chance(0.25):
        sums = [
            round(sum(filter(None, values))) if is_number else ""
            for values, is_number in zip(columns.values(), numeric, strict=True)
        ]
        rows.append([rng.choice(["合计", "Total", "总计："]), *sums[1:]])
    rows = top + rows
    if turned:
        rows = [list(row) for row in zip(*rows, strict=True)]
    for _ in range(rng.choice([0, 0, 2])):
        rows.insert(rng.randrange(len(top) + 1, len(rows) + 1) if not turned else 1, [])
    if not spaces and chance(0.3):
        at = rng.randrange(len(columns))
        rows = [[*row[:at], "", *row[at:]] if row else row for row in rows]
    titles = TITLES[:1] if spaces or turned or not has_header else TITLES
    if chance(0.35):
        rows = [*(rng.choice(titles) for _ in range(rng.choice([1, 2, 12]))), [], *rows]
    if chance(0.25):
        rows += [[], ["注：产量按标准含水率折算。"]]
    if workbook:
        return save_workbook(rows, folder / "table.xlsx", rng), has_header
    text = io.StringIO()
    ending = rng.choice(["\n", "\r\n", f"{delimiter}\n"])
    for row in rows:
        csv.writer(text, delimiter=delimiter, lineterminator="").writerow(row)
        text.write(ending)  # from Python 3.13, a writer's line end may not hold the delimiter
    path = folder / rng.choice(["table.csv", "table.txt", "table.xls"])
    path.write_bytes(text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "gbk", "utf-16"])))
    return path, has_header


def save_workbook(rows, path, rng):
    options = {"default_date_format": "yyyy-mm-dd", "in_memory": True}
    with xlsxwriter.Workbook(path, options) as book:
        if rng.random() < 0.3:
            book.add_worksheet().write_column(0, 0, ["Notes", "The data are on the next sheet."])
        sheet = book.add_worksheet()
        down, across = rng.choice([(0, 0), (0, 0), (3, 2)])
        for number, row in enumerate(rows):
            sheet.write_row(down + number, across, row)
    return path


def check_round_trip(seed, folder):
    rng = random.Random(seed)
    columns = random_table(rng)
    path, has_header = save_untidily(columns, folder, rng)
    table = read_table(path, wanted=[list(columns)[-1]] if has_header else [])
    found = [
        [None if pd.isna(cell) else cell for cell in cells] for _, cells in table.frame.items()
    ]
    assert found == list(columns.values())
    assert table.has_header == has_header
    assert not has_header or list(table.frame) == list(columns)
    assert table.unreadable == []


@pytest.mark.parametrize("seed", range(150))
def test_any_combination_of_habits_reads_back_the_same(seed, tmp_path):
    check_round_trip(seed, tmp_path)


def check_nonsense(seed, folder):
    rng = random.Random(seed)
    pool = [
        "",
        "",
        "",
        " ",
        "1",
        "2.5",
        "-3",
        "1,5",
        "1e999",
        "007",
        "x",
        "y",
        "合计",
        "mean",
        "NA",
    ]
    pool += [
        "-",
        "kg",
        "5%",
        "2021-03-09",
        "31/31/2021",
        "8:30",
        '"',
        "注：",
        "\0",
        "９",
        "²",
        "1 2",
    ]
    pool = rng.sample(pool, rng.randint(2, len(pool)))
    width, ragged = rng.randint(1, 7), rng.choice([0, 0, 3])
    rows = [rng.choices(pool, k=width + rng.randint(0, ragged)) for _ in range(rng.randint(0, 14))]
    path = folder / "nonsense"
    if seed % 5 == 0:
        save_workbook(rows, path, rng)
    elif seed % 5 == 1:
        data = bytearray(rng.choice(sorted(MESSY.glob("*.[cxo]*"))).read_bytes()[:20_000] or b" ")
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.randrange(256)
        path.write_bytes(data[: rng.choice([None, 200])])
    else:
        path.write_text("\n".join(map(rng.choice(",;\t ").join, rows)), encoding="utf-8")
    options = {
        "header_row": rng.randint(0, 9),
        "transpose": rng.random() < 0.7,
        "decimal": rng.choice(".,"),
        "delimiter": rng.choice(",; 1"),
        "wanted": ["y"],
        "known": {"x": rng.choice(["text", "date"]), "1": "text", "y": "number"},
    }
    try:
        table = read_table(path, **dict(rng.sample(sorted(options.items()), rng.randint(0, 3))))
    except TableError:
        return
    assert table.frame.shape == table.cells.shape == (len(table.row_numbers), len(table.letters))
    assert len(table.frame) > 0 and list(table.frame) == list(table.letters)


def test_nonsense_ends_in_a_table_or_a_plain_refusal(tmp_path):
    for seed in range(400):
        check_nonsense(seed, tmp_path)
