"""The keywords that several verbs share. A verb's signature names its own, and its row reads them from there.

Each is a key of a problem file or an option. None leaves the file's in place.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

if TYPE_CHECKING:
    from sympy import Basic

Source: TypeAlias = Any  # SymPy's models have no types to name
Expression: TypeAlias = "str | Basic | int"
Expressions: TypeAlias = "Expression | Sequence[Expression]"
Table: TypeAlias = Mapping[Any, Any]


class Setting(TypedDict, total=False):
    """What every verb heeds."""

    title: str | None
    coordinates: "Expressions | None"
    time: "Expression | None"
    independent: "Expressions | None"
    constraints: "Expressions | None"
    forces: Table | None
    parameters: "Expressions | None"
    functions: "Expressions | None"
    assume: "Expressions | None"
    values: Table | None
    velocities: "Expressions | None"
    controls: "Expressions | None"
    kinematics: "Expressions | None"
    brackets: Table | None
    relations: "Expressions | None"
    dependent: "Expressions | None"
    dimension: int | None
    seed: int | None


class Run(TypedDict, total=False):
    report: str | os.PathLike[str] | None  # write an HTML page there
    overwrite: bool  # ... even if the file exists
    progress: Callable[[str], None] | None  # called a few times a second with what the question is doing


class Proof(TypedDict, total=False):
    proof: str | os.PathLike[str] | None  # write a script there that checks the answer with SymPy alone


class Equations(Setting, total=False):
    equations: "Expressions | None"
    hamiltonian: "Expression | None"
    reactions: "Expressions | None"  # the forces of constraints, where they stand in the equations
    args: Sequence[Any] | None  # of a Python function, after the time and the state
    branch: int | None
    eliminated: "Expressions | None"
    speeds: "Expressions | None"  # beside a SymPy mass matrix


class Lagrangian(TypedDict, total=False):
    lagrangian: "Expression | None"
    dissipation: "Expression | None"


class System(Equations, Lagrangian, Run):
    """What a verb on one system heeds."""


class Degree(TypedDict, total=False):
    degree: int | None


class Ansatz(Degree, total=False):
    factors: "Expressions | None"


class Variables(TypedDict, total=False):
    variables: "Expressions | None"


class MultiplierClass(Variables, total=False):
    dissipative: bool | None
    shape: str | None
    autonomous: bool | None


class Reactions(TypedDict, total=False):
    zero_multipliers: bool | None


class LagrangianClass(MultiplierClass, Reactions, total=False):
    form: str | None
    metric: Any


class Homogeneous(TypedDict, total=False):
    homogeneous: int | None


class Paths(TypedDict, total=False):
    paths: bool | None


class TwoForm(TypedDict, total=False):
    two_form: Table | None


class Several(TypedDict, total=False):
    at_least: int | None


class Choice(Several, total=False):
    positive: bool | None
    sparse: bool | None
    box: Table | None


class Unknowns(TypedDict, total=False):
    unknowns: "Expressions | None"


class Start(TypedDict, total=False):
    initial: Table | None


class CrossCheck(TypedDict, total=False):
    cross_check: bool | None


class Reduction(TypedDict, total=False):
    symmetry: "Expressions | Table | Sequence[Expression | Table] | None"
    frame: Table | None


class Bracket(Reduction, total=False):
    complement: Table | None
    bivector: Table | None


class Question(LagrangianClass, Ansatz, Homogeneous, Paths, TwoForm, Choice, CrossCheck, total=False):
    """What shapes a question, and says nothing of the system."""

    candidate: Table | None


class ProblemKeys(Equations, Lagrangian, Unknowns, Start, Bracket, Question):
    """Every key of a problem file, and every option."""
