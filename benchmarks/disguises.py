"""What a student who copies might do to hide it. Each takes code and a random generator, and gives code."""

import ast
import builtins
import json
from random import Random


def renamed(code: str, random: Random) -> str:
    tree, suffix = ast.parse(code), random.randrange(1000)
    nodes = list(ast.walk(tree))
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    new = {name: f"n{number}_{suffix}" for number, name in enumerate(sorted(own - set(vars(builtins))))}
    fields = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}
    for node in nodes:
        if (field := fields.get(type(node))) and getattr(node, field) in new:
            setattr(node, field, new[getattr(node, field)])
    return ast.unparse(tree)


def reordered(code: str, random: Random) -> str:
    """Shuffles the functions, and swaps neighbouring assignments that do not depend on each other."""
    tree = ast.parse(code)
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    tree.body = [node for node in tree.body if node not in functions] + random.sample(
        functions, len(functions)
    )
    for body in _bodies(tree):
        for index in range(len(body) - 1):
            one, two = body[index : index + 2]
            if isinstance(one, ast.Assign) and isinstance(two, ast.Assign) and _are_independent(one, two):
                body[index : index + 2] = two, one
    return ast.unparse(tree)


def _are_independent(one: ast.Assign, two: ast.Assign) -> bool:
    def names(*nodes: ast.AST) -> set[str]:
        return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}

    return not (names(*one.targets) & names(two) or names(*two.targets) & names(one))


def _bodies(tree: ast.AST) -> list[list[ast.stmt]]:
    return [node.body for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.For | ast.While)]


def padded(code: str, random: Random) -> str:
    """Puts an idle statement after about every second one."""
    tree = ast.parse(code)
    for body in _bodies(tree):
        for index in reversed(range(len(body))):
            if random.random() < 0.5:
                body.insert(index, ast.parse(f"unused = {random.randrange(1000)}").body[0])
    return ast.unparse(tree)


def laid_out(code: str, random: Random) -> str:
    """Other indents, quotes and line breaks, with comments and docstrings."""
    lines = []
    for line in ast.unparse(ast.parse(code)).replace("    ", "\t").split("\n"):
        margin = "\t" * line.count("\t")
        if random.random() < 0.4:
            lines += ["", f"{margin}# step {random.randrange(100)}: it's (nearly) done"]
        lines.append(line.replace("(", "(\n        ", 1).replace(" = ", "="))
        if line.startswith("def "):
            lines.append('\t"""My own\n\twork."""')
    return "\n".join(lines)


def broken(code: str, random: Random) -> str:
    """Loses one closing bracket."""
    place = random.choice([index for index, character in enumerate(code) if character == ")"])
    return code[:place] + code[place + 1 :]


def as_notebook(code: str, _random: Random) -> str:
    sources = ["%matplotlib inline", *code.replace("\ndef ", "\n\0def ").split("\0")]
    cells = [
        cell
        for source in sources
        for cell in (
            {"cell_type": "markdown", "metadata": {}, "source": "Explain your answer. " * 20},
            {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], "execution_count": 1},
        )
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def all_at_once(code: str, random: Random) -> str:
    for disguise in renamed, reordered, padded, laid_out, as_notebook:
        code = disguise(code, random)
    return code


DISGUISES = renamed, reordered, laid_out, padded, broken, as_notebook, all_at_once
