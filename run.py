"""Set bpnn up in a private environment beside this file, and run it. Needs only Python.

python run.py train examples/students.xlsx --target sex    (or any other bpnn command)
python run.py test                                         (further arguments go to pytest)

students.xlsx holds simulated rows.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an old Python meets first)
        sys.exit("bpnn needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-m", "bpnn", *arguments])


def install(extras):
    """Once, and again when the dependencies or the built catalogue change."""
    stamp = HOME / f"installed{extras}"
    sources = ("pyproject.toml", "src/bpnn/locale/zh.po")
    wanted = b"".join((ROOT / name).read_bytes() for name in sources)
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing bpnn in {HOME}. This takes a minute or two, once.", flush=True)
    if not any(HOME.glob("installed*")):
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed; pip's message above says why.")
    stamp.write_bytes(wanted)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
