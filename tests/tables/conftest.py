import pytest
import xlsxwriter

from bpnn.tables import read_table


@pytest.fixture
def read_text(tmp_path):
    """Read lines of text as a file."""

    def read(*lines, saved_as="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes("\n".join(lines).encode(saved_as))
        return read_table(path, **options)

    return read


@pytest.fixture
def workbook(tmp_path):
    """Save rows by sheet name. `edit` is given each sheet, to merge, hide or add cells."""

    def save(edit=None, **sheets):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
                if edit:
                    edit(sheet)
        return path

    return save
