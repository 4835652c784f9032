"""A problem as it was stated: plain SymPy data, read but not yet solved for anything.

Symbols carry no assumptions. The derivatives of the coordinates are symbols too: those of its `jets`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from sympy import Basic, Expr, Rational, S, Symbol
from sympy.core.relational import Relational

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.algebra.decimals import Rounded, read
from helmholtz.geometry.jets import JetSpace, dot

Pairs = Mapping[tuple[Symbol, Symbol], Expr]
AUTO = Symbol("auto")  # in `symmetry`: all that are found
HIGHEST_ORDER = 8  # of an equation, for the verbs that take more than the second


def momentum(x: Symbol) -> Symbol:
    return Symbol(f"p_{x.name}")


def direction(x: Symbol) -> Symbol:
    """A vector field in `symmetry` is a sum of multiples of these."""
    return Symbol(f"partial_{x.name}")


def components_of(field: Expr) -> dict[Symbol, Expr]:
    """Of such a sum. The name of a variable stands for its shift."""
    along = sorted((d for d in field.free_symbols if d.name.startswith("partial_")), key=str)
    return {Symbol(d.name.removeprefix("partial_")): field.diff(d) for d in along} or {field: S.One}


@dataclass(frozen=True)
class Options:
    """The `[options]` table. Each is also a flag and a keyword argument."""

    degree: int | None = None
    shape: str = "full"
    variables: tuple[Symbol, ...] | None = None
    factors: tuple[Expr, ...] = ()
    dissipative: bool = False
    autonomous: bool = False
    form: str = "any"
    metric: tuple[tuple[Expr, ...], ...] | None = None  # of form = "natural"; Euclidean if absent
    positive: bool = False
    sparse: bool = False
    box: Mapping[Symbol, tuple[Expr, Expr]] = field(default_factory=dict)
    zero_multipliers: bool = False
    at_least: int = 1
    cross_check: bool = False
    seed: int = 0
    homogeneous: int | None = None
    paths: bool = False


@dataclass(frozen=True)
class Candidate:
    """The `[candidate]` table: a proposed Hamiltonization, or first integral."""

    multiplier: Expr | None = None
    gauge: Pairs = field(default_factory=dict)
    bivector: Pairs = field(default_factory=dict)
    hamiltonian: Expr | None = None
    lagrangian: Expr | None = None
    integral: Expr | None = None
    density: Expr | None = None


@dataclass(frozen=True)
class Unsolving:
    """The equations were typed as a long x'' = a, and M x'' = f stands for them."""

    error: float  # the probability that they differ or, if the numbers were fitted, the share by which they do
    is_fitted: bool = False


@dataclass(frozen=True)
class Problem:
    """Equations, constraints and relations are stored as typed, left side minus right side."""

    coordinates: tuple[Symbol, ...] = ()
    time: Symbol = field(default_factory=lambda: Symbol("t"))
    equations: tuple[Expr, ...] = ()
    constraints: tuple[Expr, ...] = ()
    dependent: tuple[Symbol, ...] = ()  # the velocities to solve the constraints for, where there is a choice
    eliminated: tuple[Symbol, ...] = ()  # half the variables of first-order equations, which stand for velocities
    lagrangian: Expr | None = None
    dissipation: Expr | None = None  # its D, with d/dt dL/dx' - dL/dx = dD/dx'
    forces: Mapping[Symbol, Expr] = field(default_factory=dict)  # known external forces, by coordinate
    two_form: Pairs = field(default_factory=dict)  # components along pairs of t, x and x_dot
    parameters: tuple[Symbol, ...] = ()  # every constant, declared or not, except the unknowns
    unknowns: tuple[Symbol, ...] = ()
    functions: tuple[Expr, ...] = ()
    assume: tuple[Relational, ...] = ()
    values: Mapping[Symbol, Expr] = field(default_factory=dict)  # already substituted everywhere
    initial: Mapping[Symbol, Expr] = field(default_factory=dict)

    velocities: tuple[Symbol, ...] = ()  # quasi-velocities
    controls: tuple[Symbol, ...] = ()
    kinematics: Mapping[Symbol, Expr] = field(default_factory=dict)  # each coordinate's rate
    brackets: Pairs = field(default_factory=dict)  # linear in `velocities`; `time` stands for the drift section
    relations: tuple[Expr, ...] = ()
    symmetry: tuple[Expr, ...] = ()  # names, vector fields or AUTO
    frame: Mapping[Symbol, Mapping[Symbol, Expr]] = field(default_factory=dict)  # named fields that span D
    complement: Mapping[Symbol, Mapping[Symbol, Expr]] = field(default_factory=dict)  # named fields that span W
    bivector: Pairs = field(default_factory=dict)  # a bracket given outright

    branch: int | None = None  # which root, counted from 1, where the equations are not linear in the accelerations
    candidate: Candidate | None = None
    options: Options = field(default_factory=Options)
    title: str = ""
    source: str = ""
    independent: tuple[Symbol, ...] = ()  # of field equations; or the time alone, if derivatives are spelt u_t
    decimals: tuple[Rational, ...] = field(default=(), compare=False)  # as typed, where they may carry rounding
    typed_decimals: tuple[Rational, ...] = field(default=(), compare=False)  # with any, answers are shown in decimals
    keeps_floats: bool = field(default=False, compare=False)  # none of its decimals was read as a fraction
    definitions: Mapping[Symbol, Expr] = field(default_factory=dict, compare=False)  # of what was typed, and is gone
    # In each equation, what was typed as a number times a bracket, which SymPy multiplies out.
    groups: Mapping[Expr, tuple[Expr, ...]] = field(default_factory=dict, compare=False)
    vectors: Mapping[str, int] = field(default_factory=dict, compare=False)  # each with the number of its components
    holonomic: tuple[Expr, ...] = field(default=(), compare=False)  # zero at the start; their rates are `constraints`
    currents: tuple[Symbol, ...] = field(default=(), compare=False)  # among the `definitions`, as rates of charges
    is_of_graphs: bool = field(default=False, compare=False)  # for `paths`: one equation, whose time is a coordinate
    hamiltonian: Expr | None = field(default=None, compare=False)  # as typed; the motion is in the keys above
    momenta: Mapping[Symbol, Symbol] = field(default_factory=dict, compare=False)  # their names there, by coordinate
    # Those of `assume` that are not the user's: the branch on which momenta or speeds were eliminated.
    taken: tuple[Relational, ...] = field(default=(), compare=False)
    unsolving: Unsolving | None = field(default=None, compare=False)
    layout: tuple[str, ...] = field(default=(), compare=False)  # a program's state and arguments, in its own order
    is_divided: bool = field(default=False, compare=False)  # its masses are only a program's divisors

    @property
    def jets(self) -> JetSpace:
        return JetSpace(self.independent or (self.time,), self.coordinates)

    @property
    def is_partial(self) -> bool:
        """Whether it has several independent variables."""
        return len(self.independent) > 1

    @property
    def is_of_higher_order(self) -> bool:
        """Whether its equations are of more than the second order, or its Lagrangian of more than the first."""
        in_lagrangian = self.jets.orders(() if self.lagrangian is None else symbols_of(self.lagrangian))
        return max(self.orders().values(), default=0) > 2 or max(in_lagrangian.values(), default=0) > 1

    @property
    def unknown_functions(self) -> tuple[Expr, ...]:
        """Those of `functions` whose names are among the `unknowns`."""
        return tuple(f for f in self.functions if Symbol(f.func.__name__) in self.unknowns)

    @property
    def unknown_constants(self) -> tuple[Symbol, ...]:
        return tuple(c for c in self.unknowns if all(c.name != f.func.__name__ for f in self.functions))

    def orders(self) -> dict[Symbol, int]:
        """The highest derivative of each coordinate in the equations."""
        return self.jets.orders({x for e in self.equations for x in symbols_of(e)})

    @property
    def is_first_order(self) -> bool:
        return bool(self.equations) and not (self.velocities or self.is_partial) and max(self.orders().values()) == 1

    @property
    def moving(self) -> tuple[Symbol, ...]:
        """What changes along a motion, beside the time."""
        return (*self.coordinates, *map(dot, self.coordinates), *self.velocities, *self.controls)

    def order_of(self, state: Sequence[Symbol]) -> tuple[int, ...]:
        """Where in this state each entry of the program's own stands. If they are not the same, it stays as it is."""
        places: dict[Expr, int] = {x: k for k, x in enumerate(state)}
        own = (self.definitions.get(x, x) for x in map(Symbol, self.layout))
        order = tuple(dict.fromkeys(places[x] for x in own if x in places))
        return order if len(order) == len(state) else tuple(range(len(state)))

    def expressions(self) -> list[Expr]:
        """Every expression in the problem but those of `assume`, so that one field can be built to hold them all."""
        return _leaves(self)

    def stated(self) -> list[Expr]:
        """Those that state the system, on which every answer rests."""
        return replace(self, candidate=None, options=Options()).expressions()

    def names(self) -> set[str]:
        """Of its symbols and functions, which a name of ours must avoid."""
        symbols = {x.name for e in self.expressions() for x in e.free_symbols}
        return symbols | {f.func.__name__ for f in self.functions}

    def assumed_of_unknowns(self) -> tuple[Relational, ...]:
        return tuple(r for r in self.assume if r.has(*self.unknowns, *(f.func for f in self.unknown_functions)))

    def mapped(self, change: Callable[[Expr], Expr]) -> "Problem":
        """With a change made to every expression under a key. An assumption that is left with numbers alone goes."""
        relations = (r.func(change(r.lhs), change(r.rhs), evaluate=False) for r in self.assume)
        assume = tuple(r for r in relations if not (r.lhs - r.rhs).is_number)
        return replace(_mapped(self, change), assume=assume)

    def motion_alone(self) -> "Problem":
        """Beside equations its own Lagrangian plays no part, so that a wrong one can be examined too."""
        return replace(self, lagrangian=None, dissipation=None) if self.equations else self

    def readings(self) -> list[Rounded]:
        """What was made of each of its `decimals`."""
        return [reading for x in self.decimals if (reading := read(x, self.keeps_floats))]

    @property
    def misfit(self) -> float | None:
        """The share by which its equations differ from those that were typed, if they were fitted to them."""
        return self.unsolving.error if self.unsolving and self.unsolving.is_fitted else None

    def with_decimals(self, decimals: Iterable[Rational], typed: Iterable[Rational] = ()) -> "Problem":
        doubted, every = dict.fromkeys([*self.decimals, *decimals]), dict.fromkeys([*self.typed_decimals, *typed])
        return replace(self, decimals=tuple(doubted), typed_decimals=tuple(every))


def _mapped(value: Any, change: Callable[[Expr], Expr]) -> Any:
    if isinstance(value, Expr):
        return change(value)
    if isinstance(value, Problem | Candidate | Options):
        return replace(value, **{f.name: _mapped(getattr(value, f.name), change) for f in fields(value) if f.compare})
    if isinstance(value, Mapping):
        return {key: _mapped(item, change) for key, item in value.items()}
    return tuple(_mapped(item, change) for item in value) if isinstance(value, tuple) else value


def _leaves(value: object) -> list[Expr]:
    if isinstance(value, Basic):
        return [value] if isinstance(value, Expr) else []
    if isinstance(value, Problem | Candidate | Options):
        value = tuple(
            item
            for name, item in vars(value).items()
            if name not in ("decimals", "typed_decimals", "definitions", "groups", "holonomic", "layout")
        )
    elif not isinstance(value, tuple):
        value = tuple(value.values()) if isinstance(value, Mapping) else ()
    return [e for item in value if isinstance(item, Basic) or (item and item is not True) for e in _leaves(item)]


def as_table(problem: Problem) -> dict[str, Any]:
    """The keys that state `problem`, holding its SymPy objects."""
    table = _changed(problem, Problem())
    table["time"] = problem.time
    if problem.values:  # no longer in any expression, so they are known only if they are declared
        table["parameters"] = (*problem.parameters, *problem.values)
    if "options" in table:
        table["options"] = _changed(problem.options, Options())
    if problem.candidate is not None:
        table["candidate"] = _changed(problem.candidate, Candidate())
    return table


def _changed(record: Any, default: Any) -> dict[str, Any]:
    names = (f.name for f in fields(record) if f.compare)
    return {name: getattr(record, name) for name in names if getattr(record, name) != getattr(default, name)}
