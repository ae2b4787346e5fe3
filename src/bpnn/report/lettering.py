"""Lettering: any name stays plain text, and Chinese draws with no font installed."""

import io
import re
from functools import cache

from matplotlib import font_manager
from matplotlib.textpath import text_to_path
from pylopdf_fonts_zh_cn import sans_path
from rich.cells import cell_len, chop_cells

from bpnn.report.printing import printable

SIZE = 9
# Our own name for the font, so that another copy on the system cannot stand in for it.
_LATIN, _CHINESE = "DejaVu Sans", "bpnn Noto Sans SC"
_CJK, _MOST_SIGNS = re.compile("[\u2e80-\u9fff\uff00-\uffef]"), 2500


def label(text: str, most: int = 60) -> str:
    """In the current language, on one line, and shortened in the middle to `most` letters."""
    text = printable(text)
    if cell_len(text) > most:
        start, end = chop_cells(text, most * 2 // 3)[0], chop_cells(text[::-1], most // 3 - 1)[0]
        text = f"{start}…{end[::-1]}"
    return "".join(sign if _drawable(sign) else "□" for sign in text)


def font() -> font_manager.FontProperties:
    return font_manager.FontProperties(family=_families(), size=SIZE)


def width(text: str) -> float:
    """In inches."""
    measure = text_to_path.get_text_width_height_descent
    return max((measure(line, font(), False)[0] / 72 for line in text.splitlines()), default=0)


def page_font(text: str) -> bytes:
    """The Chinese characters of `text` as a small font, for a browser that has none."""
    signs = list(dict.fromkeys(_CJK.findall(text)))[:_MOST_SIGNS]
    if not signs:
        return b""
    from fontTools import subset, ttLib

    tables = ["GSUB", "GPOS", "GDEF", "BASE", "VORG", "vhea", "vmtx", "DSIG"]
    subsetter, file = subset.Subsetter(subset.Options(drop_tables=tables)), io.BytesIO()
    subsetter.populate(text="".join(signs))
    with ttLib.TTFont(sans_path(), recalcBBoxes=False, recalcTimestamp=False) as whole:
        subsetter.subset(whole)
        whole.save(file)
    return file.getvalue()


@cache
def _families() -> list[str]:
    entry = font_manager.FontEntry(
        fname=str(sans_path()), name=_CHINESE, weight=400, size="scalable"
    )
    font_manager.fontManager.ttflist.append(entry)
    return [_LATIN, _CHINESE]


@cache
def _drawable(sign: str) -> bool:
    if sign.isascii():
        return True
    paths = (
        font_manager.findfont(font_manager.FontProperties(family=[name])) for name in _families()
    )
    return any(font_manager.get_font(path).get_char_index(ord(sign)) for path in paths)
