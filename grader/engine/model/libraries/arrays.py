"""What counts as an array or a number: tensors, sparse matrices, and sympy's numbers."""

import math
import sys
from importlib import import_module
from typing import Any

import numpy as np

from grader.engine.model.records import ArrayLike
from grader.engine.model.values import Opaque

MAX_SPARSE_CELLS = 2**20  # with the zeros
_SPARSE_CLASSES = {
    f"{layout}_{kind}"
    for layout in ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")
    for kind in ("array", "matrix")
}
_TOO_SPARSE = Opaque(f"sparse matrix of over {MAX_SPARSE_CELLS:,} cells")


def from_torch(value: Any) -> Any:
    torch = sys.modules["torch"]
    if not isinstance(value, torch.Tensor) or value.is_meta or value.is_nested:
        return None
    tensor = value.detach()
    if tensor.layout != torch.strided:
        if tensor.numel() > MAX_SPARSE_CELLS:
            return _TOO_SPARSE
        tensor = tensor.to_dense()
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    dtype = str(tensor.dtype).removeprefix("torch.")
    if not hasattr(np, dtype):  # such as bfloat16
        tensor = tensor.to(torch.complex64 if tensor.is_complex() else torch.float32)
    array = tensor.numpy(force=True)
    return ArrayLike("tensor", dtype, value.requires_grad, array if array.ndim else array.item())


def from_scipy(value: Any) -> Any:
    if (name := type(value).__name__) not in _SPARSE_CLASSES:
        return None
    if math.prod(value.shape) > MAX_SPARSE_CELLS:
        return _TOO_SPARSE
    return ArrayLike("sparse", value.dtype.name, name, value.toarray())


def from_sympy(value: Any) -> Any:
    """Only sympy could say whether two expressions in symbols are equal, so those are left out."""
    sympy = sys.modules["sympy"]
    if isinstance(value, sympy.MatrixBase):
        return None if value.free_symbols else np.array(value.tolist(), object).reshape(value.shape)
    if value is sympy.true or value is sympy.false:
        return bool(value)
    if not isinstance(value, sympy.Expr) or not value.is_number:
        return Opaque("sympy expression") if isinstance(value, sympy.Expr) else None
    if value.is_Integer:
        return int(value)
    try:
        number = complex(value)
    except (TypeError, OverflowError):
        return None
    return number if number.imag and value is not sympy.nan else number.real


def to_real(record: ArrayLike) -> Any:
    value = record.value
    if record.kind == "tensor":
        torch = import_module("torch")
        return torch.tensor(value, dtype=vars(torch)[record.dtype], requires_grad=record.detail is True)
    if record.kind == "sparse" and record.detail in _SPARSE_CLASSES:
        return getattr(import_module("scipy.sparse"), record.detail)(value)
    if record.kind == "times":
        items = ["NaT" if isinstance(item, float) else item for item in value.flat]
        return np.array(items, record.dtype).reshape(value.shape)
    pandas = import_module("pandas")
    if record.kind == "index" and len(record.detail) > 1:
        return pandas.MultiIndex.from_tuples(value.tolist(), names=record.detail)
    series = pandas.Series(value).astype(record.dtype)
    return pandas.Index(series, name=record.detail[0]) if record.kind == "index" else series.array
