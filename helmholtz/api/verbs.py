"""The table of verbs. A row is a function, with the keywords that it takes and the `@verb` above it.

The command, its help, batches and the names in `helmholtz` are all read from these rows. A row named NAME is answered
by `questions/NAME.py`. Its records are imported here for type checkers only, and load when a user first asks for them.
"""

from typing import TYPE_CHECKING, Any, Unpack, overload

from helmholtz.api import idle
from helmholtz.api import keys as k
from helmholtz.api.calling import DEFAULT_TIMEOUT, call, is_forces
from helmholtz.api.idle import Idle
from helmholtz.api.keys import Expression, Source, Table
from helmholtz.api.table import VERBS, Argument, Asks, Operands, verb
from helmholtz.errors import Undecided
from helmholtz.questions.asking.form import Form
from helmholtz.runtime import worker

if TYPE_CHECKING:
    from helmholtz.results.analyze import Analysis as Analysis
    from helmholtz.results.candidate import Judgement as Judgement
    from helmholtz.results.classify import Classification as Classification
    from helmholtz.results.compare import Comparison as Comparison
    from helmholtz.results.conditions import Conditions as Conditions
    from helmholtz.results.decide import Verdict as Verdict
    from helmholtz.results.extend import Extensions as Extensions
    from helmholtz.results.fields import ConservationLaws as ConservationLaws
    from helmholtz.results.fields import FieldAnalysis as FieldAnalysis
    from helmholtz.results.fields import FieldComparison as FieldComparison
    from helmholtz.results.fields import FieldConditions as FieldConditions
    from helmholtz.results.fields import FieldSolution as FieldSolution
    from helmholtz.results.fields import FieldVerdict as FieldVerdict
    from helmholtz.results.fields import FieldVerification as FieldVerification
    from helmholtz.results.hamiltonize import Hamiltonization as Hamiltonization
    from helmholtz.results.identify import Identification as Identification
    from helmholtz.results.integrals import CandidateCases as CandidateCases
    from helmholtz.results.integrals import Conservation as Conservation
    from helmholtz.results.integrals import FirstIntegrals as FirstIntegrals
    from helmholtz.results.jacobiator import Jacobiator as Jacobiator
    from helmholtz.results.motion import Integrator as Integrator
    from helmholtz.results.motion import Motion as Motion
    from helmholtz.results.multipliers import Multipliers as Multipliers
    from helmholtz.results.repair import Repair as Repair
    from helmholtz.results.search import Branches as Branches
    from helmholtz.results.solve import Solution as Solution
    from helmholtz.results.unknown import Unknown
    from helmholtz.results.vakonomic import VakonomicEquations as VakonomicEquations
    from helmholtz.results.verify import Verification as Verification


class _Conditions(k.System, k.LagrangianClass, k.Homogeneous, k.Paths): ...


@verb(
    "the Helmholtz conditions as PDEs",
    "results.conditions.Conditions",
    "results.fields.FieldConditions",
    asks=Asks.EXISTENCE,
    form=Form(fields=True, paths=True, first_order="either", sides="at once"),
    idle=[
        Idle(
            " ".join([*k.LagrangianClass.__annotations__, "homogeneous", "paths"]),
            idle.is_in_quasi_velocities,
            "in quasi-velocities",
        )
    ],
)
def conditions(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Conditions]
) -> "Conditions | FieldConditions | Unknown":
    """The Helmholtz conditions as PDEs for the multiplier, with the connection and the Jacobi endomorphism.

    With `dissipative=True`, or with constraints, they are the conditions of that problem. See `.conditions`.

    >>> helmholtz.conditions(["x'' = y'", "y'' = y"]).jacobi_endomorphism.tolist()
    [[0, 0], [0, -1]]
    """
    return call(VERBS["conditions"], problem, timeout, **keys)


class _Decide(k.System, k.LagrangianClass, k.Homogeneous, k.Paths, k.TwoForm, k.Ansatz, k.Proof): ...


@verb(
    "does a regular Lagrangian exist, and how many",
    "results.decide.Verdict",
    "results.fields.FieldVerdict",
    asks=Asks.EXISTENCE,
    form=Form(fields=True, paths=True, first_order="either", in_coordinates=True),
    idle=[idle.GIVEN_HESSIAN],
)
def decide(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Decide]
) -> "Verdict | FieldVerdict":
    """Whether a regular Lagrangian exists locally, and how many: see `.verdict`, `.freedom` and `.reason`.

    With `dissipative=True`, a dissipation function is allowed as well.

    >>> helmholtz.decide(["x'' = -x - 2*x*y", "y'' = -y - x^2 + y^2"]).freedom == {"constants": 1}
    True
    """
    return call(VERBS["decide"], problem, timeout, **keys)


class _Multipliers(k.System, k.MultiplierClass, k.Ansatz): ...


@verb("a basis of the polynomial multipliers", "results.multipliers.Multipliers", asks=Asks.EXISTENCE)
def multipliers(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Multipliers]
) -> "Multipliers | Unknown":
    """A basis of all multipliers that are polynomial in (t, x, x') up to `degree`, singular ones included.

    The result is also a sequence of the matrices in its `.basis`. `shape`, `variables` and `factors` change the ansatz.

    >>> [g.tolist() for g in helmholtz.multipliers(["x'' = -x - 2*x*y", "y'' = -y - x^2 - y^2"], degree=0)]
    [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]
    """
    return call(VERBS["multipliers"], problem, timeout, **keys)


class _Solve(_Decide, k.Choice, k.CrossCheck, k.Start): ...


@verb(
    "Lagrangians in closed form, best first",
    "results.solve.Solution",
    "results.fields.FieldSolution",
    asks=Asks.EXISTENCE,
    form=Form(fields=True, paths=True, first_order="either", in_coordinates=True, sides="verdict first", fits=True),
    idle=[
        idle.GIVEN_HESSIAN,
        Idle("box initial", idle.stays_first_order, "on equations that stay of first order"),
        idle.UNDRAWN_START,
    ],
)
def solve(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Solve]
) -> "Solution | FieldSolution":
    """Verified Lagrangians in closed form, best first: see `.verdict`, `.lagrangians`, `.hessians` and `.family`.

    With `dissipative=True`, `.dissipation` is a D with d/dt dL/dx' - dL/dx = dD/dx'. Forces f(t, x, v), and a
    function rhs(t, y) that cannot be traced, are fitted by least squares instead: see `.approximate`.
    With `paths=True`, the Lagrangians have the same paths, each in a time of its own: see `.time_changes`.

    >>> helmholtz.solve("m*x'' + c*x' + k*x = 0", dissipative=True).dissipation
    -c*x_dot**2/2
    """
    if is_forces(problem):
        from helmholtz.api.forces import solve_callable

        given: dict[str, Any] = {**keys, "timeout": worker.checked_timeout(timeout)}
        return solve_callable(problem, lambda: call(VERBS["solve"], problem, timeout, **keys), **given)
    return call(VERBS["solve"], problem, timeout, **keys)


class _Verify(k.Equations, k.Run, k.Paths, k.Reactions, k.CrossCheck, k.Start, k.Proof): ...


@verb(
    "is a candidate Lagrangian right",
    "results.verify.Verification",
    "results.fields.FieldVerification",
    asks=Asks.GIVEN,
    form=Form(fields=True, paths=True, first_order="either", sides="at once"),
    arguments=[Argument("lagrangian", needed_as="a candidate"), Argument("dissipation")],
    idle=[idle.UNDRAWN_START],
)
def verify(
    problem: Source,
    lagrangian: Expression,
    dissipation: "Expression | None" = None,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    **keys: Unpack[_Verify],
) -> "Verification | FieldVerification | Unknown":
    """Whether a Lagrangian gives the problem's motion: see `.valid`, and `.residuals` for the equations that fail.

    >>> helmholtz.verify("x'' = -x'", "exp(t)*x'^2/2").valid
    True
    """
    return call(VERBS["verify"], problem, timeout, lagrangian=lagrangian, dissipation=dissipation, **keys)


class _Repair(k.Equations, k.Run, k.Proof): ...


@verb(
    "a small change that makes the equations Euler-Lagrange",
    "results.repair.Repair",
    asks=Asks.EXISTENCE,
    form=Form(first_order="either", in_coordinates=True, sides="own"),
)
def repair(
    problem: Source = None,
    *,
    dissipative: bool | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    **keys: Unpack[_Repair],
) -> "Repair | Unknown":
    """Rounded or fitted numbers, or a wrong term: see `.changes`, the repaired `.equations` and their `.lagrangians`.

    With `dissipative=True`, friction is kept, in `.dissipation`. The result can be given to any verb as its problem.

    >>> cart = ["M*x'' + B*cos(y)*y'' + B*sin(y)*y'^2 = 0", "J*y'' + B*cos(y)*x'' = G*sin(y)"]
    >>> [(change.equation, change.kind) for change in helmholtz.repair(cart).changes]
    [(1, 'sign')]
    """
    return call(VERBS["repair"], problem, timeout, dissipative=dissipative, **keys)


class _Analyze(k.Equations, k.Run, k.Degree, k.CrossCheck, k.Start, k.Proof): ...


@verb(
    "energy, momenta, Hamiltonian and first integrals of a Lagrangian",
    "results.analyze.Analysis",
    "results.fields.FieldAnalysis",
    asks=Asks.GIVEN,
    form=Form(fields=True, on_the_lagrangian=True, sides="at once"),
    arguments=[
        Argument("lagrangian"),
        Argument("other", "second Lagrangian", "L2", "an alternative Lagrangian, for the integrals of the pair"),
    ],
    idle=[idle.UNDRAWN_START],
)
def analyze(
    problem: Source = None,
    lagrangian: "Expression | None" = None,
    *,
    dissipation: "Expression | None" = None,
    other: "Expression | None" = None,
    timeout: float = DEFAULT_TIMEOUT,
    **keys: Unpack[_Analyze],
) -> "Analysis | FieldAnalysis | Unknown":
    """What follows from a Lagrangian, given or found: `.energy`, `.momenta`, `.hamiltonian` and the
    first `.integrals`. An alternative Lagrangian, `other`, adds the integrals tr((g1^-1 g2)^k).

    >>> helmholtz.analyze(lagrangian="m*x'^2/2 - x^4").hamiltonian.expand()
    x**4 + p_x**2/(2*m)
    """
    return call(VERBS["analyze"], problem, timeout, lagrangian=lagrangian, dissipation=dissipation, other=other, **keys)


class _OfOneSystem(k.System, k.Ansatz, k.Variables, k.Proof): ...


class _Integrals(_OfOneSystem, k.Unknowns): ...


@overload
def integrals(
    problem: Source = None, *, candidate: None = None, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Integrals]
) -> "FirstIntegrals | ConservationLaws | Unknown": ...
@overload
def integrals(
    problem: Source = None, *, candidate: Table, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_OfOneSystem]
) -> "Conservation | Unknown": ...
@overload
def integrals(
    problem: Source = None,
    *,
    candidate: Table,
    unknowns: "k.Expressions",
    timeout: float = DEFAULT_TIMEOUT,
    **keys: Unpack[_OfOneSystem],
) -> "CandidateCases | Unknown": ...
@verb(
    "first integrals and point symmetries, from the equations alone",
    "results.integrals.FirstIntegrals",
    "results.integrals.Conservation",
    "results.fields.ConservationLaws",
    "results.integrals.CandidateCases",
    asks=Asks.CONSERVED,
    form=Form(
        fields=True,
        any_order=True,
        speeds=True,
        first_order="as typed",
        on_the_lagrangian=True,
        own_momenta=True,
        extremals=True,
        sides="at once",
    ),
    idle=[Idle("degree factors variables", idle.has_candidate, "on the test of a `candidate`")],
)
def integrals(
    problem: Source = None,
    *,
    candidate: Table | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    **keys: Unpack[_Integrals],
) -> "FirstIntegrals | Conservation | CandidateCases | ConservationLaws | Unknown":
    """Verified first `.integrals`, how many are `.independent`, and the point `.symmetries`.

    `.dimension` counts all up to the `degree` that hold only the `variables`; `.missing` says how many the list lacks.
    With `candidate={"integral": F}`, whether F is conserved: see `.valid` and `.residuals`.
    With `unknowns`, the values at which there are more integrals of the given `degree`: see `.strata`.

    >>> helmholtz.integrals(["S' = -b*S*I", "I' = b*S*I - g*I", "R' = g*I"]).integrals[0]
    I + R + S
    """
    return call(VERBS["integrals"], problem, timeout, candidate=candidate, **keys)


class _Extend(k.System, k.Degree, k.Unknowns): ...


@verb(
    "a problem file with the tangent extensions of a constrained system", "results.extend.Extensions", asks=Asks.FAMILY
)
def extend(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Extend]
) -> "Extensions | Unknown":
    """The tangent extensions of a constrained system: `.problem` is the text of a problem file with `unknowns`.

    >>> "unknowns" in helmholtz.extend("constrained/vertical-disk").problem
    True
    """
    return call(VERBS["extend"], problem, timeout, **keys)


class _Compare(k.Setting, k.Run, k.Proof): ...


@verb(
    "are two Lagrangians equivalent, alternative or different",
    "results.compare.Comparison",
    "results.fields.FieldComparison",
    asks=Asks.GIVEN,
    form=Form(fields=True, sides="at once"),
    arguments=[
        Argument("other", "second Lagrangian"),
        Argument("other_dissipation", "second dissipation", "D2", "the second Lagrangian's"),
    ],
    operands=Operands(("lagrangian", "other"), "L1 L2", "two Lagrangians"),
)
def compare(
    first: Expression,
    second: Expression,
    *,
    dissipation: "Expression | None" = None,
    other_dissipation: "Expression | None" = None,
    timeout: float = DEFAULT_TIMEOUT,
    **keys: Unpack[_Compare],
) -> "Comparison | FieldComparison | Unknown":
    """How two Lagrangians are related, each with its dissipation function and under `constraints` if there are any.

    `.relation` is "gauge" (equal up to scale and a total derivative), "alternative" (same motion) or "different".

    >>> helmholtz.compare("x'^2 + y'^2", "x'*y'").relation
    'alternative'
    """
    given: dict[str, Any] = {"dissipation": dissipation, "other_dissipation": other_dissipation, **keys}
    return call(VERBS["compare"], None, timeout, lagrangian=first, other=second, **given)


class _Search(k.System, k.LagrangianClass, k.Ansatz, k.Several, k.Unknowns, k.Proof): ...


@verb("values of the unknowns for which a Lagrangian exists", "results.search.Branches", asks=Asks.FAMILY)
def search(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Search]
) -> "Branches | Unknown":
    """The values of the `unknowns` for which a Lagrangian exists within the ansatz: see `.branches`.

    With `at_least=k`, only values for which k independent multipliers exist.

    >>> family = ["x'' = -x - 2*x*y", "y'' = -y - x^2 - b*y^2"]
    >>> helmholtz.search(family, unknowns="b", degree=0, at_least=2).branches[0].values["b"]
    1
    """
    return call(VERBS["search"], problem, timeout, **keys)


class _Classify(k.System, k.LagrangianClass, k.Homogeneous, k.Paths, k.Unknowns, k.Proof): ...


@verb(
    "the verdict and the freedom for every value of the unknowns",
    "results.classify.Classification",
    asks=Asks.FAMILY,
    form=Form(fields=True, paths=True, in_coordinates=True, sides="own"),
)
def classify(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Classify]
) -> "Classification | Unknown":
    """The verdict and the freedom for every real value of the `unknowns`, with no ansatz: see `.strata`.

    In a stratum, every polynomial in `.zero` vanishes and none in `.nonzero` does; `.lagrangians` hold all over it.

    >>> table = helmholtz.classify(["x'' = y'", "y'' = a*y"], unknowns="a")
    >>> [(stratum.zero, stratum.verdict) for stratum in table.strata]
    [((a,), 'variational'), ((), 'not-variational')]
    """
    return call(VERBS["classify"], problem, timeout, **keys)


class _Jacobiator(k.System, k.Bracket, k.Proof): ...


@verb(
    "the nonholonomic bracket and its Jacobiator",
    "results.jacobiator.Jacobiator",
    asks=Asks.HAMILTONIAN,
    form=Form(on_the_lagrangian=True, in_momenta=True, sides="at once"),
    idle=[
        Idle("frame complement", idle.has_bivector, "on a given `bivector`"),
        Idle("forces brackets controls", idle.has_bivector, "on a given `bivector`", "physics"),
    ],
    spared=idle.STRAY_BIVECTOR,
)
def jacobiator(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Jacobiator]
) -> "Jacobiator | Unknown":
    """The nonholonomic `.bracket`, its `.jacobiator`, and whether it is `.poisson`.

    >>> helmholtz.jacobiator(coordinates="x, y, z", bivector={"x,y": "1", "x,z": "x"}).jacobiator["x,y,z"]
    1
    """
    return call(VERBS["jacobiator"], problem, timeout, **keys)


class _Hamiltonize(k.System, k.Reduction, k.Unknowns, k.CrossCheck, k.Proof): ...


@overload
def hamiltonize(
    problem: Source = None, *, candidate: None = None, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Hamiltonize]
) -> "Hamiltonization | Unknown": ...
@overload
def hamiltonize(
    problem: Source = None, *, candidate: Table, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Hamiltonize]
) -> "Judgement | Unknown": ...
@verb(
    "a Poisson structure, after reduction, gauge and change of time",
    "results.hamiltonize.Hamiltonization",
    "results.candidate.Judgement",
    asks=Asks.HAMILTONIAN,
    form=Form(first_order="as typed", on_the_lagrangian=True, in_momenta=True, own_momenta=True),
    idle=[
        Idle("unknowns", idle.lacks_candidate_and_bracket, "on first-order or driven equations without a `candidate`"),
        Idle("cross_check", idle.has_candidate, "on the test of a `candidate`"),
        Idle("cross_check frame", idle.is_first_order, "on equations of first order"),
        Idle("frame", idle.is_driven, "with forces or affine constraints"),
        idle.KEPT_VARIABLES,
        Idle("forces brackets", idle.is_first_order, "on equations of first order", "physics"),
    ],
    spared=idle.STRAY_BIVECTOR,
)
def hamiltonize(
    problem: Source = None,
    *,
    candidate: Table | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    **keys: Unpack[_Hamiltonize],
) -> "Hamiltonization | Judgement | Unknown":
    """A Poisson structure for the motion, after a reduction, a gauge and a change of time: see `.structure`,
    `.verdict`, `.reducing_multiplier`, `.invariant_measure` and `.density`.

    With a `candidate`, whether that is right: see `.valid`, `.residuals` and `.branches`. With `unknowns` and no
    candidate, `.strata` has the values at which there is a change of time, or an invariant measure.

    >>> helmholtz.hamiltonize(lagrangian="(x'^2 + y'^2 + z'^2)/2", constraints="z' = -x*y'").reducing_multiplier
    1/sqrt(x**2 + 1)
    """
    return call(VERBS["hamiltonize"], problem, timeout, candidate=candidate, **keys)


class _Vakonomic(k.System, k.CrossCheck, k.Start): ...


@verb(
    "the vakonomic equations, Hamiltonian and bracket",
    "results.vakonomic.VakonomicEquations",
    asks=Asks.HAMILTONIAN,
    form=Form(on_the_lagrangian=True, in_momenta=True, starts=True),
    idle=[
        Idle("cross_check initial", idle.is_not_nonholonomic, "where there is no nonholonomic motion to compare with")
    ],
)
def vakonomic(
    problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Vakonomic]
) -> "VakonomicEquations | Unknown":
    """The vakonomic equations (`.rates`), with `.regular`, `.momenta`, `.hamiltonian` and `.bracket`.

    >>> helmholtz.vakonomic(lagrangian="(x'^2 + y'^2)/2", constraints="z' = x*y'").rates["x_ddot"]
    -p_z*y_dot
    """
    return call(VERBS["vakonomic"], problem, timeout, **keys)


class _Identify(k.Lagrangian, k.Run, total=False):
    time: "Expression | None"
    coordinates: "k.Expressions | None"
    angles: "k.Expressions | None"
    runs: "Expression | None"
    forces: Table | None
    factors: "k.Expressions | None"
    values: Table | None
    problem_file: bool | None
    title: str | None
    seed: int | None


@verb(
    "a Lagrangian and its friction, from recorded positions",
    "results.identify.Identification",
    asks=Asks.RECORDED,
    on_recordings=True,
)
def identify(recordings: Source, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Identify]) -> "Identification":
    """Approximate `.lagrangians` and `.dissipation` for a recording, with `.uncertainties` and `.validation`.

    A recording is a file, an array, a data frame or a dictionary of columns; a list of them holds several runs.
    `time`, `coordinates`, `runs` and `forces` name its columns. A `lagrangian` with unknown constants is fitted as is.

    >>> import numpy as np
    >>> t = np.arange(0, 20, 0.02)
    >>> x = np.exp(-t / 10) * np.cos(3 * t) + np.random.default_rng(0).normal(0, 0.002, len(t))
    >>> helmholtz.identify({"t": t, "x": x}).verdict
    'identified'
    """
    return call(VERBS["identify"], recordings, timeout, **keys)


class _Motion(k.System, k.Start): ...


@verb(
    "",
    "results.motion.Motion",
    form=Form(
        any_order=True, speeds=True, first_order="as typed", on_the_lagrangian=True, starts=True, sides="at once"
    ),
    idle=[idle.KEPT_VARIABLES],
)
def motion(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Motion]) -> "Motion":
    """The equations as a function `f(t, state)` for `scipy.integrate.solve_ivp`.

    The state is `f.variables`: the coordinates, then the free velocities. `f.start` has it from `initial`.
    Constants without a value, and inputs such as u(t), are further arguments: see `f.parameters`, `f.inputs`, `f.bind`.

    >>> helmholtz.motion("x'' = -k*x")(0, [1, 0], k=4).tolist()
    [0.0, -4.0]
    """
    if not callable(found := call(VERBS["motion"], problem, timeout, **keys)):
        raise Undecided(f"the equations were not solved: {found.reason}")
    return found


@verb("", "results.motion.Integrator", form=Form(on_the_lagrangian=True, starts=True, sides="at once"))
def integrator(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[_Motion]) -> "Integrator":
    """A variational integrator from the Lagrangian, given or found, with any friction and inputs: see `.simulate`.

    Without those it is symplectic, so the error in the energy stays bounded over long times.

    >>> path = helmholtz.integrator(lagrangian="x'^2/2 + cos(x)").simulate(duration=100, step=0.2, start=[1, 0])
    >>> print(path.energy.max() - path.energy.min() < 1e-4)
    True
    """
    if not hasattr(found := call(VERBS["integrator"], problem, timeout, **keys), "simulate"):
        raise Undecided(f"there is no integrator: {found.reason}")
    return found
