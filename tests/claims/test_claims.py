"""A result cannot be built from what was not checked."""

import pickle
from dataclasses import dataclass, replace

import pytest
import sympy as sp

from helmholtz.algebra.field import Field
from helmholtz.claims.check import Claim, Definition, check
from helmholtz.claims.reasons import Generic
from helmholtz.claims.verified import Verified, claimed
from helmholtz.errors import CheckFailed
from helmholtz.results.result import Result
from helmholtz.results.system import SystemView

x, k = sp.symbols("x k")


@dataclass(frozen=True, kw_only=True)
class Root(Result):
    root: sp.Expr
    unique: bool = claimed(False)


@dataclass
class IsRoot(Claim):
    formula: sp.Expr
    rewrite: object = lambda formula: formula

    def __post_init__(self):
        self.element = Field([x], [self.formula])(self.formula)

    def holds(self):
        return self.element**2 == self.element.field(x + 1)

    def statement(self, write):
        return {"root": self.rewrite(write(self.element))}


def test_a_result_holds_what_was_checked_on_the_region_that_it_needs():
    found = check(IsRoot(sp.sqrt(x + 1)))
    result = Root(system=SystemView(), **found.statement, _claims=(found,))
    (condition,) = pickle.loads(pickle.dumps(result)).assumptions
    assert result.root == sp.sqrt(x + 1) and condition.subs(x, 0) and not condition.subs(x, -2)
    for unproved in {"root": sp.sqrt(x + 2)}, {"unique": True}, {"_claims": ()}:
        with pytest.raises(CheckFailed, match="no claim has checked"):
            replace(result, **unproved)


def test_only_a_check_that_passes_makes_a_verified():
    with pytest.raises(CheckFailed, match="does not hold"):
        check(IsRoot(sp.sqrt(x + 2)))
    with pytest.raises(CheckFailed, match="was not checked"):
        check(IsRoot(sp.sqrt(x + 1), rewrite=lambda formula: formula + 1))
    with pytest.raises(CheckFailed, match="cannot state"):
        check(Definition(lambda write: {"unique": True}))
    with pytest.raises(TypeError):
        Verified()


def test_a_reason_is_data_and_its_text():
    reason = pickle.loads(pickle.dumps(Generic((k, sp.Function("V")(x)))))
    assert reason.free[0] == k and reason.startswith("generic k, V(x): ")
