"""The public verbs. Each takes a problem, runs within `timeout` seconds, and returns an immutable result.

A problem is a path, a case's name, equations as text, a mapping with the keys of a problem file, a SymPy model, or
what `load` returned. Any key of a problem file and any option is also a keyword argument, and overrides the file's;
None leaves the file's in place. Bad input raises `InputError`.
"""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

from helmholtz.api.calling import DEFAULT_TIMEOUT, adopted, call, checked, request
from helmholtz.errors import Undecided
from helmholtz.runtime import worker

if TYPE_CHECKING:
    from sympy import Basic

    from helmholtz.mechanics.problem import Problem
    from helmholtz.questions.conditions import Conditions
    from helmholtz.questions.decide import Verdict
    from helmholtz.questions.jacobiator import Jacobiator
    from helmholtz.questions.motion import Motion
    from helmholtz.questions.multipliers import Multipliers
    from helmholtz.questions.vakonomic import VakonomicEquations
    from helmholtz.questions.verify import Verification
    from helmholtz.results.result import Result
    from helmholtz.results.unknown import Unknown

Source: TypeAlias = Any
Expression: TypeAlias = "str | Basic | int"
Expressions: TypeAlias = "Expression | Sequence[Expression]"
Table: TypeAlias = Mapping[Any, Any]


class _ProblemKeys(TypedDict, total=False):
    title: str
    coordinates: Expressions
    time: Expression
    equations: Expressions
    constraints: Expressions
    forces: Table
    two_form: Table
    parameters: Expressions
    unknowns: Expressions
    functions: Expressions
    assume: Expressions
    values: Table
    initial: Table
    velocities: Expressions
    controls: Expressions
    kinematics: Expressions
    brackets: Table
    relations: Expressions
    symmetry: Expressions
    dependent: Expressions
    frame: Table
    complement: Table
    bivector: Table
    candidate: Table
    eliminated: Expressions
    branch: int
    dimension: int

    degree: int
    shape: str
    variables: Expressions
    factors: Expressions
    dissipative: bool
    autonomous: bool
    form: str
    metric: Any
    positive: bool
    sparse: bool
    box: Table
    zero_multipliers: bool
    at_least: int
    homogeneous: int
    cross_check: bool
    seed: int


class ProblemKeys(_ProblemKeys, total=False):
    """The keys of a problem file, and its options."""

    lagrangian: Expression
    dissipation: Expression


class CallKeys(_ProblemKeys, total=False):
    report: str | os.PathLike[str]  # write an HTML page there
    overwrite: bool  # ... even if the file exists
    progress: Callable[[str], None]  # called a few times a second with what the job is doing


class Keys(CallKeys, total=False):
    lagrangian: Expression
    dissipation: Expression


def load(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[ProblemKeys]) -> Problem:
    """Read a problem once, to inspect it or to pass it to several verbs.

    Its `values` are put in for good. It is in plain symbols, and so are the answers to it, also for a SymPy model.
    """
    outcome = checked(worker.run(adopted(request(None, problem, keys, timeout))[0]))
    if outcome.answer is None:
        raise Undecided(f"the problem was not read: {outcome.stopped}")
    return pickle.loads(outcome.answer.views["object"])


def conditions(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]
) -> Conditions | Unknown:
    """The Helmholtz conditions as PDEs for the multiplier, with the connection and the Jacobi endomorphism.

    With `dissipative=True`, or with constraints, they are the conditions of that problem. See `.conditions`.
    """
    return call("conditions", problem, timeout, **keys)


def decide(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]) -> Verdict | Unknown:
    """Whether a regular Lagrangian exists locally, and how many: see `.verdict`, `.freedom` and `.reason`.

    With `dissipative=True`, a dissipation function is allowed as well.
    """
    return call("decide", problem, timeout, **keys)


def multipliers(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]
) -> Multipliers | Unknown:
    """A basis of all multipliers that are polynomial in (t, x, x') up to `degree`, singular ones included.

    The result is also a sequence of the matrices in its `.basis`. `shape`, `variables` and `factors` change the ansatz.
    """
    return call("multipliers", problem, timeout, **keys)


def solve(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]) -> Result:
    """Verified Lagrangians in closed form, best first: see `.verdict`, `.lagrangians`, `.hessians` and `.family`.

    With `dissipative=True`, `.dissipation` is a D with d/dt dL/dx' - dL/dx = dD/dx'. Forces given as a Python
    function are fitted by least squares instead: see `.approximate`.
    """
    if callable(problem) and not type(problem).__module__.startswith("sympy."):
        from helmholtz.questions.fit import solve_callable

        given: dict[str, Any] = {**keys, "timeout": worker.checked_timeout(timeout)}
        return solve_callable(problem, **given)
    return call("solve", problem, timeout, **keys)


def verify(
    problem: Source,
    lagrangian: Expression,
    dissipation: Expression | None = None,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    **keys: Unpack[CallKeys],
) -> Verification | Unknown:
    """Whether a Lagrangian gives the problem's motion: see `.valid`, and `.residuals` for the equations that fail."""
    return call("verify", problem, timeout, lagrangian=lagrangian, dissipation=dissipation, **keys)


def analyze(
    problem: Source = None,
    lagrangian: Expression | None = None,
    *,
    dissipation: Expression | None = None,
    other: Expression | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    **keys: Unpack[CallKeys],
) -> Result:
    """What follows from a Lagrangian, given or found: `.energy`, `.momenta`, `.hamiltonian` and the
    first `.integrals`. An alternative Lagrangian, `other`, adds the integrals tr((g1^-1 g2)^k)."""
    return call("analyze", problem, timeout, lagrangian=lagrangian, dissipation=dissipation, other=other, **keys)


def integrals(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]) -> Result:
    """Verified first `.integrals`, how many are `.independent`, and the point `.symmetries`.

    With `candidate={"integral": F}`, whether F is conserved: see `.valid` and `.residuals`.
    With `unknowns`, the values at which there are more integrals of the given `degree`: see `.strata`.
    """
    return call("integrals", problem, timeout, **keys)


def extend(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]) -> Result:
    """The tangent extensions of a constrained system: `.problem` is the text of a problem file with `unknowns`."""
    return call("extend", problem, timeout, **keys)


def compare(
    first: Expression,
    second: Expression,
    *,
    dissipation: Expression | None = None,
    other_dissipation: Expression | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    **keys: Unpack[CallKeys],
) -> Result:
    """How two Lagrangians are related, each with its dissipation function and under `constraints` if there are any.

    `.relation` is "gauge" (equal up to scale and a total derivative), "alternative" (same motion) or "different".
    """
    return call(
        "compare",
        None,
        timeout,
        lagrangian=first,
        other=second,
        dissipation=dissipation,
        other_dissipation=other_dissipation,
        **keys,
    )


def search(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]) -> Result:
    """The values of the `unknowns` for which a Lagrangian exists within the ansatz: see `.branches`.

    With `at_least=k`, only values for which k independent multipliers exist.
    """
    return call("search", problem, timeout, **keys)


def classify(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]) -> Result:
    """The verdict and the freedom for every real value of the `unknowns`, with no ansatz: see `.strata`.

    In a stratum, every polynomial in `.zero` vanishes and none in `.nonzero` does; `.lagrangians` hold all over it.
    """
    return call("classify", problem, timeout, **keys)


def jacobiator(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]
) -> Jacobiator | Unknown:
    """The nonholonomic `.bracket`, its `.jacobiator`, and whether it is `.poisson`."""
    return call("jacobiator", problem, timeout, **keys)


def hamiltonize(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]) -> Result:
    """A Poisson structure for the motion, after a reduction, a gauge and a change of time: see `.structure`,
    `.verdict`, `.reducing_multiplier`, `.invariant_measure` and `.density`.

    With a `candidate`, whether that is right: see `.valid`, `.residuals` and `.branches`.
    """
    return call("hamiltonize", problem, timeout, **keys)


def vakonomic(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]
) -> VakonomicEquations | Unknown:
    """The vakonomic equations (`.rates`), with `.regular`, `.momenta`, `.hamiltonian` and `.bracket`."""
    return call("vakonomic", problem, timeout, **keys)


def motion(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[Keys]) -> Motion:
    """The equations as a function `f(t, state)` for `scipy.integrate.solve_ivp`. Every constant needs a value.

    The state is `f.variables`: the coordinates, then the free velocities. `f.start` has it from `initial`.
    """
    if not callable(found := call("motion", problem, timeout, **keys)):
        raise Undecided(f"the equations were not solved: {found.reason}")
    return found
