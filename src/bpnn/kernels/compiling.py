"""How kernels are compiled and cached."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import event
from numba.core.types import unliteral
from numba.extending import intrinsic

# No allocation, no Python, and division by zero gives inf rather than a check in every loop.
_BARE: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_INNER: dict[str, Any] = _BARE | {"no_cpython_wrapper": True}
_SOURCES = zlib.crc32(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py"))))


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function that only other kernels call."""
    dispatcher: Any = njit(**_INNER)(function)
    # Numba would compile another copy for each set of constants that a caller passes.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: template(tuple(map(unliteral, args)), kws)
    return dispatcher


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a small function that is copied into each caller, so Vectors stay in registers."""
    return njit(forceinline=True, **_INNER)(function)


def entry(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, on first use, and keep the result on disk."""
    # Numba's cache misses a change in a callee's file, so the cache name holds all of them.
    function.__qualname__ += f"_{_SOURCES:08x}"
    try:
        return njit(cache=True, **_BARE)(function)
    except RuntimeError:  # no folder can be written to, so compile in every run
        return njit(**_BARE)(function)


def instruction(function: Callable[..., Any]) -> Any:
    """Define an operation by its LLVM code. Callers leave out the first argument."""
    return intrinsic(function)


@contextmanager
def on_compile(callback: Callable[[], None]) -> Iterator[None]:
    """Call back once if, inside this block, a kernel has to be compiled instead of loaded."""
    pending = [callback]

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            while pending:
                pending.pop()()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
