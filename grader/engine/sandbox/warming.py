"""Work that the warm parent does once, so that no child has to."""

import importlib
import site
import sys

import numpy as np

from grader.engine.model import codec
from grader.engine.sandbox import inside, landlock
from grader.engine.sandbox.protocol import Setup

# Any other standard module can still be imported; it just takes its usual time.
_USUAL_MODULES = (
    *("bisect", "cmath", "collections", "copy", "dataclasses", "decimal", "fractions", "functools", "heapq"),
    *("itertools", "json", "math", "operator", "random", "re", "statistics", "string", "time", "typing"),
    *("numpy.linalg", "numpy.random", "__future__"),
)


def warm_up(setup: Setup) -> None:
    for name in (*_USUAL_MODULES, *setup.modules):
        importlib.import_module(name)
    if "scipy" in setup.modules:
        _warm_up_scipy()
    site.setquit()
    site.sethelper()
    sys.dont_write_bytecode = True
    # BLAS maps its buffers on first use, and aborts if a memory limit is in the way.
    square = np.eye(128)
    np.linalg.solve(square @ square, square)
    repr(square)
    codec.decode(codec.encode([square, (1.0, 2)], 2**20))
    inside.prepare(["numpy", *setup.packages])


def _warm_up_scipy() -> None:
    """Its subpackages load on first use, which can take a whole case's time. It has a BLAS of its own."""
    for name in ("fft", "integrate", "interpolate", "optimize", "signal", "sparse", "spatial", "stats"):
        importlib.import_module(f"scipy.{name}")
    linalg = importlib.import_module("scipy.linalg")
    linalg.blas.dgemm(1, np.eye(128), linalg.lu(np.ones((128, 128)))[0])


def hide_own_modules() -> None:
    """Leave only the standard library and the exercise's packages to import, wherever grader is installed."""
    sys.path[:] = landlock.standard_library()
    for name in [name for name in sys.modules if name.partition(".")[0] in ("grader", "msgpack")]:
        _KEPT_ALIVE.append(sys.modules.pop(name))


_KEPT_ALIVE: list[object] = []


def fill_heap_gaps() -> None:
    """Take the free blocks that lie scattered over the heap.

    A child would otherwise put its first objects there, and copy a whole page for each.
    """
    for size in range(48, 513, 16):
        _KEPT_ALIVE.append([bytes(size - 33) for _ in range(40_000 // size)])
    _KEPT_ALIVE.append([n + 0.5 for n in range(2000)])
