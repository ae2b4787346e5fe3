"""Bring src/bpnn/locale/zh.po up to date with the source: python tools/catalogue.py

Adds new templates, drops those that are gone, lists the untranslated and recompiles the catalogue.
"""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

import jinja2
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from bpnn import errors
from bpnn.cli.options import CLICK_TEMPLATES

PACKAGE = Path(__file__).resolve().parents[1] / "src/bpnn"
SOURCE, COMPILED = PACKAGE / "locale/zh.po", PACKAGE / "locale/zh/LC_MESSAGES/bpnn.mo"
HEADER = 'msgid ""\nmsgstr ""\n"Language: zh\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n\n'
MAKERS = {"Message", *(name for name in vars(errors) if name.endswith("Error"))}


def main() -> int:
    known = translations()
    entries = {template: known.get(template, "") for template in templates()}
    save(entries)
    missing = [template for template, chinese in entries.items() if not chinese]
    print(*missing, f"{len(missing)} of {len(entries)} messages have no translation.", sep="\n")
    return int(bool(missing))


def templates() -> list[str]:
    """Every literal that the package can say, file by file, so that neighbours stay together."""
    found = [template for path in sorted(PACKAGE.rglob("*.py")) for template in _in_python(path)]
    found += [template for path in sorted(PACKAGE.rglob("*.html")) for template in _in_page(path)]
    return list(dict.fromkeys([*found, *CLICK_TEMPLATES]))


def translations() -> dict[str, str]:
    with SOURCE.open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id}


def save(entries: dict[str, str]) -> None:
    catalogue = Catalog(locale="zh", fuzzy=False)
    for template, chinese in entries.items():
        catalogue.add(template, chinese).flags.clear()  # Babel takes "90% interval" for printf
    with SOURCE.open("wb") as file:
        file.write(HEADER.encode())  # Babel's own header would change with the date
        write_po(file, catalogue, width=0, omit_header=True)
    COMPILED.parent.mkdir(parents=True, exist_ok=True)
    with COMPILED.open("wb") as file:
        write_mo(file, catalogue)


def _in_python(path: Path) -> Iterator[str]:
    nodes = ast.walk(ast.parse(path.read_bytes()))
    calls = (node for node in nodes if isinstance(node, ast.Call) and node.args)
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        if getattr(call.func, "id", None) in MAKERS and isinstance(call.args[0], ast.Constant):
            yield str(call.args[0].value)


def _in_page(path: Path) -> Iterator[str]:
    """The web page's templates make a Message with `_("...")`."""
    for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call):
        if getattr(call.node, "name", None) == "_":
            yield call.args[0].as_const()


if __name__ == "__main__":
    sys.exit(main())
