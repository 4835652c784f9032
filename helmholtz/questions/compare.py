"""`compare`: whether two Lagrangians are equal up to gauge, alternatives, or different."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from sympy import Expr, S, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.tidy import tidy
from helmholtz.errors import InputError
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.equivalence import gauge_function, relate
from helmholtz.mechanics.dynamics import forces_of, space_of
from helmholtz.mechanics.problem import Problem, ddot
from helmholtz.questions.common import check_first_order
from helmholtz.questions.legacy import Result, assumptions, off_jumps
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Formula, Heading, sentence


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """For `gauge`, L2 = scale*L1 + d(gauge)/dt. Otherwise `accelerations` holds each Lagrangian's, if it is regular."""

    relation: str
    reason: str
    lagrangians: tuple[Expr, Expr]
    dissipations: tuple[Expr | None, Expr | None] = (None, None)
    scale: Expr | None = None
    gauge: Expr | None = None
    accelerations: tuple[Mapping[str, Expr] | None, ...] = ()

    def evidence(self) -> Mapping[str, Expr]:
        first, second = self.accelerations
        return {x: first[x] - second[x] for x in first} if first and second else {"singular": S.One}

    def is_no(self) -> bool:
        return self.relation == "different"

    def document(self) -> Iterator[Block]:
        yield Heading(f"Relation: {self.relation}")
        yield sentence(self.reason)
        for k, (lagrangian, dissipation) in enumerate(zip(self.lagrangians, self.dissipations), 1):
            yield Formula(f"L_{k}", lagrangian)
            if dissipation is not None:
                yield Formula(f"D_{k}", dissipation)
        if self.scale is not None:
            yield Formula("c", self.scale, "the factor from the first to the second")
        if self.gauge:
            yield Formula("f", self.gauge, "df/dt is the total derivative")
        notes = ["of both"] if self.relation == "alternative" else ["of the first", "of the second"]
        for note, accelerations in zip(notes, self.accelerations):
            yield from (Formula(ddot(Symbol(x)), value, note) for x, value in (accelerations or {}).items())


def run(problem: Problem, other: Expr | None, other_dissipation: Expr | None) -> Iterator[Result | SystemView | str]:
    if problem.lagrangian is None or other is None:
        raise InputError("`compare` needs two Lagrangians")
    typed = [(problem.lagrangian, problem.dissipation), (other, other_dissipation)]
    expressions = [e for pair in typed for e in pair if e is not None]
    check_first_order(problem, expressions)
    space = space_of(problem, *expressions)
    field, u = space.field, space.velocities
    constraints = {x: tidy(psi, u) for x, psi in space.psi.items()}
    yield (system := SystemView.of(replace(problem, lagrangian=None, dissipation=None), constraints=constraints))
    first, second = (Witness(field(lagrangian), None if d is None else field(d)) for lagrangian, d in typed)
    forces = forces_of(problem, space)
    relation = relate(space, first, second, forces)
    elements = [*map(field, expressions), *space.psi.values()]
    elements += [f for sode in relation.motions if sode for f in sode.accelerations]
    constants = sorted({x for e in elements for x in e.symbols} - {*space.variables, *u}, key=str)
    generic = [f"generic {', '.join(map(str, constants))}: at special values the two may be more closely related"]
    result = Comparison(
        system=system,
        relation=relation.kind,
        reason=relation.reason,
        lagrangians=(problem.lagrangian, other),
        dissipations=(problem.dissipation, other_dissipation),
        where=off_jumps(space, [first.lagrangian, second.lagrangian]),
        scale=relation.scale and tidy(relation.scale),
        accelerations=tuple(
            {x.name: tidy(f, u) for x, f in zip(space.free, sode.accelerations)} if sode else None
            for sode in relation.motions
        ),
        assumptions=(
            *assumptions(field, elements, [relation.scale] if relation.scale else []),
            *(generic if constants and not relation.scale else []),
        ),
    )
    yield result
    if relation.scale and len(expressions) == 2 and forces is None:
        with attempt("the gauge function"):
            gauge = gauge_function(space, second.lagrangian - first.lagrangian * relation.scale)
            where = assumptions(field, [*elements, gauge], [relation.scale])
            yield replace(result, gauge=tidy(gauge), assumptions=tuple(where))
