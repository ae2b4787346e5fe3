from pathlib import Path
import pandas as pd
from bpnn.files import write_file


def write_table(path, frames):
    if Path(path).suffix == ".csv":
        return write_pieces(path, [frames])

    def write(draft):
        with draft.open("wb") as f, pd.ExcelWriter(f, engine="xlsxwriter") as book:
            for name, frame in (frames if isinstance(frames, dict) else {"Sheet1": frames}).items():
                frame.to_excel(book, sheet_name=name, index=False)

    return write_file(path, write)


def write_pieces(path, frames):
    return write_file(path, pd.concat(frames).to_csv(index=False).encode("utf-8-sig"))
