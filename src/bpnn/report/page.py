"""report.html."""

import html
from typing import Any

from bpnn.report.text import as_text


def report_page(result: Any) -> str:
    return f'<!doctype html><meta charset="utf-8"><pre>{html.escape(as_text(result))}</pre>'
