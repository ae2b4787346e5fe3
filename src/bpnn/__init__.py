"""Back-propagation neural networks for tables.

The public names load on first use, so that `import bpnn` and `bpnn --help` stay quick.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Autoencoder": "bpnn.estimators",
    "BPClassifier": "bpnn.estimators",
    "BPRegressor": "bpnn.estimators",
    "BpnnError": "bpnn.errors",
    "Model": "bpnn.model",
    "compare": "bpnn.api",
    "compress": "bpnn.api",
    "forecast": "bpnn.api",
    "load": "bpnn.model",
    "optimize": "bpnn.api",
    "read_table": "bpnn.tables",
    "trace": "bpnn.api",
    "train": "bpnn.api",
}
__all__ = ["classic", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "classic":
        return import_module("bpnn.classic")
    if name not in _HOMES:
        raise AttributeError(f"module 'bpnn' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
