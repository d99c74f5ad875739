"""Arithmetic that authors write for curves. It is parsed into a tree and never run as code.

A tree is a number, a name, or a list of an operation and its operands: JSON, which a page can evaluate.
"""

import ast
import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from grader.engine.model.names import did_you_mean

Formula = float | str | list[Any]

MAX_LENGTH = 300
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "min": np.minimum,
    "max": np.maximum,
}
_OPERATIONS: dict[str, Callable[..., Any]] = FUNCTIONS | {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "<": lambda left, right: np.less(left, right) * 1.0,
    "<=": lambda left, right: np.less_equal(left, right) * 1.0,
    "if": np.where,
}
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_MAX_DEPTH = 30


class BadFormula(Exception):
    """The text completes the sentence "The formula ..."."""


def parse(text: str, names: Collection[str]) -> Formula:
    if len(text) > MAX_LENGTH:
        raise BadFormula(f"is longer than {MAX_LENGTH} characters.")
    try:
        return _tree(ast.parse(text.strip(), mode="eval").body, names, _MAX_DEPTH)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise BadFormula("is not a valid expression.") from None


def _tree(node: ast.expr, names: Collection[str], depth: int) -> Formula:
    def apply(operation: str, *operands: ast.expr) -> Formula:
        if not depth:
            raise BadFormula(f"is nested more than {_MAX_DEPTH} levels deep.")
        return [operation, *(_tree(operand, names, depth - 1) for operand in operands)]

    match node:
        case ast.Constant(int(number) | float(number)) if math.isfinite(number):
            return float(number)
        case ast.Name(name):
            return name if name in names else _constant(name, names)
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return apply("-" if isinstance(sign, ast.USub) else "+", ast.Constant(0), operand)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return apply(_OPERATORS[type(operator)], left, right)
        case ast.Compare(left, [ast.Lt() | ast.LtE() as test], [right]):
            return apply("<" if isinstance(test, ast.Lt) else "<=", left, right)
        case ast.Compare(left, [ast.Gt() | ast.GtE() as test], [right]):
            return apply("<" if isinstance(test, ast.Gt) else "<=", right, left)
        case ast.IfExp(test, body, orelse):
            return apply("if", test, body, orelse)
        case ast.Call(ast.Name(name), operands, []) if name in FUNCTIONS:
            if len(operands) != (2 if name in ("min", "max") else 1):
                raise BadFormula(f"gives {name} the wrong number of arguments.")
            return apply(name, *operands)
    raise BadFormula(
        f"cannot use {ast.unparse(node)}. It may use + - * / **, < <= > >=, if ... else, "
        f"and {', '.join(FUNCTIONS)}."
    )


def _constant(name: str, names: Collection[str]) -> float:
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    near = did_you_mean(name, names)
    raise BadFormula(f"uses the unknown name {name}{f': did you mean {near}?' if near else '.'}")


def evaluate(formula: Formula, values: Mapping[str, Any]) -> Any:
    """`values` may hold arrays. Where the arithmetic fails, the result is NaN or infinite."""
    if isinstance(formula, str):
        return values[formula]
    if not isinstance(formula, list):
        return formula
    with np.errstate(all="ignore"):
        return _OPERATIONS[formula[0]](*(evaluate(operand, values) for operand in formula[1:]))
