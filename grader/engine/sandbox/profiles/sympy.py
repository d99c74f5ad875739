"""sympy imports much of itself from within its functions."""

from grader.engine.sandbox.profile import Profile


def _warm_up() -> None:
    import sympy

    x = sympy.Symbol("x")
    sympy.simplify(sympy.integrate(sympy.sympify("x * exp(x)"), x))
    sympy.solve(x**2 - 2, x)
    sympy.limit(sympy.sin(x) / x, x, 0)
    sympy.lambdify(x, sympy.Matrix([[x, 1], [1, x]]).det())


def _seed(seed: int) -> None:
    from sympy.core import random

    random.seed(seed)


PROFILE = Profile(module="sympy", preload="abc physics.units stats vector", warm_up=_warm_up, seed=_seed)
