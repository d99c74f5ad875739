"""Work that the warm parent does once, so that no child has to."""

import importlib
import site
import sys

import numpy as np

from grader.judging import codec
from grader.sandbox import inside, landlock

# Any other standard module can still be imported; it just takes its usual time.
_USUAL_MODULES = (
    *("bisect", "cmath", "collections", "copy", "dataclasses", "decimal", "fractions", "functools", "heapq"),
    *("itertools", "json", "math", "operator", "random", "re", "statistics", "string", "time", "typing"),
    *("numpy.linalg", "numpy.random", "__future__"),
)


def warm_up() -> None:
    for name in _USUAL_MODULES:
        importlib.import_module(name)
    site.setquit()
    sys.dont_write_bytecode = True
    # BLAS maps its buffers on first use, and aborts if a memory limit is in the way.
    square = np.eye(128)
    np.linalg.solve(square @ square, square)
    repr(square)
    codec.decode(codec.encode([square, (1.0, 2)], 2**20))
    inside.prepare()


def hide_own_modules() -> None:
    """Leave only the standard library and numpy to import, wherever grader is installed."""
    sys.path[:] = landlock.standard_library()
    for name in [name for name in sys.modules if name.partition(".")[0] in ("grader", "msgpack")]:
        _KEPT_ALIVE.append(sys.modules.pop(name))


_KEPT_ALIVE: list[object] = []
