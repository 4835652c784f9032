import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import sympy as sp
from sympy import Add, Expr, Symbol

from helmholtz.errors import Undecided
from helmholtz.inverse.repair.statements import Repaired
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.reasons import InRange
from helmholtz.results.solve import (
    Approximate,
    DissipativeForm,
    GeneralSolution,
    NoFit,
    OnSide,
    Solution,
    Stage,
    Working,
)
from helmholtz.results.status import Standing
from helmholtz.results.system import SystemView
from helmholtz.views.answers import document, parts, plots
from helmholtz.views.answers.judged import judgement
from helmholtz.views.answers.repair import changes, repaired
from helmholtz.views.answers.system import convention
from helmholtz.views.checks import described, plots_of
from helmholtz.views.document import Block, Details, Formula, Heading, Items, Paragraph, Plot, listed, numbered
from helmholtz.views.paths import time_change
from helmholtz.views.wording import Words

LARGEST_SHOWN = 6  # rows of a Hessian in the text
LONGEST_FIT = 12  # terms of a fitted formula that is printed unasked
LONGEST_FAMILY = 300  # symbols and operations of a family that is printed unasked: about six lines
LONGEST_TRACE = 500  # operations in an integral of a pair that is printed unasked: the higher powers can fill pages
_AS_WRITTEN = {
    True: "As written, they already are Euler-Lagrange equations.",
    False: "As written they are not Euler-Lagrange equations: they must first be rescaled or combined.",
}
_STAGES = {
    Stage.SEARCH: "looking for Lagrangians",
    Stage.FIT: "fitting by least squares",
    Stage.CROSS_CHECK: "cross-checking",
}
WORDS: Words = {
    Working: lambda working: _STAGES[working.stage],
    NoFit: lambda no: (
        "There is no numerical fit: {why}." if no.why else "No numerical fit was good; try a smaller box."
    ),
    OnSide: "Where {side: and }: {remark}",
}


@document.register
def _solution(result: Solution) -> Iterator[Block]:
    system, abbreviated = result.system, partial(_abbreviated, result.names)
    yield from judgement(result)
    if result.repair:
        yield from _repair(
            result.repair, system, is_alone=result.verdict.startswith("nearly-") and not result.lagrangians
        )
    is_free = not (system.constraints or system.rates or system.forces)
    if result.verdict == "variational" and is_free and result.as_written is not None:
        yield Paragraph(_AS_WRITTEN[result.as_written])
    if result.standing is Standing.YES and not (result.lagrangians or result.positive or result.repair):
        yield Paragraph("No closed form was found.")
    if result.multiplier is not None:
        yield Formula("g", result.multiplier, "a multiplier; it could not be integrated")
    form = list(_dissipative_form(result.dissipative_form, convention(system))) if result.dissipative_form else []
    if result._form_leads and form:
        yield from form
        yield Paragraph("That leaves the known forces outside $L$. What follows needs no $D$, but holds them.")
    yield from map(abbreviated, _lagrangians(result))
    yield from (Formula(Symbol(name), value, "conserved") for name, value in result.names.items())
    if result.general:
        yield from map(abbreviated, _general(result.general))
    yield from map(abbreviated, _pairs(result.pair_integrals))
    if _has_more(result):
        yield Paragraph(f"There are more; `--at-least {len(result.lagrangians) + 1}` looks for them.")
    if result.remarks:
        yield Heading("Remarks")
        yield Items(list(map(Paragraph, result.remarks)))
    if not result._form_leads:
        yield from form
    if result.approximate:
        yield from approximation(result.approximate)
    yield from described(result.cross_checks)


@plots.register
def _plots(result: Solution, problem: Problem) -> Iterator[Plot]:
    if not result.lagrangians or result.time_changes:
        raise Undecided("there is no Lagrangian to compare the motion with")
    return plots_of(problem, result.lagrangians[0], result.dissipation)


def approximation(fit: Approximate) -> Iterator[Block]:
    yield Heading("Approximate Lagrangian (least squares, floating point)")
    for name, fitted in ("L", fit.lagrangian), ("D", fit.dissipation):
        if fitted is not None and (count := len(Add.make_args(fitted))) > LONGEST_FIT:
            yield Paragraph(f"${name}$ is a sum of {count} terms, which `--verbose` and `--json` give.")
            yield Details(Formula(name, fitted))
        elif fitted is not None:
            yield Formula(name, fitted)
    box = listed([InRange(Symbol(x), *ends) for x, ends in fit.box.items()])
    yield Paragraph(f"Its largest error of acceleration is ${fit.error:.1e}$ at fresh points with ", *box, ".")
    yield Paragraph("A small error on a box does not show that an exact Lagrangian exists.")


def _repair(repair: Repaired, system: SystemView, is_alone: bool) -> Iterator[Block]:
    if not is_alone:
        yield Paragraph("That takes the decimals as exact. If they are rounded, the model is more likely this one.")
    yield from changes(repair, bool(system.eliminated), is_explained=True)
    yield from repaired(repair, system)
    if not is_alone:
        yield Heading("With the decimals as typed")


def _lagrangians(result: Solution) -> Iterator[Block]:
    for k, lagrangian in enumerate(result.lagrangians):
        which = " of the fitted equations" if result.fitted else ""
        yield Heading(f"{'Alternative ' if k else ''}Lagrangian{which}, verified")
        yield Formula(numbered("L", k, len(result.lagrangians)), lagrangian)
        if result.time_changes:
            yield from time_change(result.time_changes[k], result.system)
        if result.dissipations:
            yield Formula(
                numbered("D", k, len(result.lagrangians)),
                result.dissipations[k],
                "" if k else convention(result.system),
            )
        if result.hessians[k].rows <= LARGEST_SHOWN and not result.system.rates:
            yield Details(parts.multiplier(numbered("g", k, len(result.lagrangians)), result.hessians[k], "Hessian"))
        if result.lagrange_multipliers:
            yield from parts.lagrange_multipliers(result.lagrange_multipliers[k], "Lagrange multiplier")
    if result.family is not None:
        yield from _family(result.family, result.family_dissipation, result.family_constants)


def _family(family: Expr, dissipation: Expr | None, constants: Sequence[Symbol]) -> Iterator[Block]:
    yield Heading("Family, verified")
    blocks: list[Paragraph | Formula] = [Paragraph("For any ", *listed(constants), " that keep it regular:")]
    blocks += parts.pair(family, dissipation)
    if next(islice(sp.preorder_traversal(family), LONGEST_FAMILY, None), None) is not None:
        yield Paragraph(f"It is a long formula in {len(constants)} constants, which `--verbose` and `--json` give.")
        yield Details(*blocks)
    else:
        yield from blocks


def _dissipative_form(form: DissipativeForm, equations: str) -> Iterator[Block]:
    yield Heading("With a dissipation function, verified")
    yield from parts.pair(form.lagrangian, form.dissipation, equations)
    if form.assumptions:
        yield Paragraph("where ", *listed(form.assumptions, " and "), ".")


def _general(general: GeneralSolution) -> Iterator[Block]:
    yield Heading("General multiplier")
    yield parts.multiplier("g", general.multiplier, "for any functions")
    yield from (Formula(Symbol(name), value, "first integral") for name, value in general.integrals.items())
    yield Paragraph("That is all of the freedom." if general.whole else "That is not known to be all of the freedom.")


def _pairs(integrals: Mapping[str, Sequence[Expr]]) -> Iterator[Block]:
    short: list[Formula] = []
    long: list[Formula] = []
    for pair, traces in integrals.items():
        for f in traces:
            formula = Formula(None, f, f"of {pair.replace(',', ' and ')}")
            (long if sp.count_ops(f) > LONGEST_TRACE else short).append(formula)
    if short or long:
        yield Heading("First integrals from pairs of Lagrangians")
    yield from short
    if long:
        yield Paragraph("The longest are left to `--verbose` and `--json`.")
        yield Details(*long)


def _has_more(result: Solution) -> bool:
    freedom = result.freedom or {}
    is_free = result.verdict == "variational" and not (result.system.rates or result.general or result.pair_integrals)
    is_free = is_free and not (result.system.constraints or result.time_changes)
    return is_free and 0 < len(result.lagrangians) < freedom.get("constants", math.inf if freedom else 0)


def _abbreviated(names: Mapping[str, Expr], block: Block) -> Block:
    if isinstance(block, Details):
        return Details(*(_abbreviated(names, part) for part in block.blocks))
    return replace(block, right=_with_names(block.right, names)) if isinstance(block, Formula) else block


def _with_names(formula: Any, names: Mapping[str, Expr]) -> Any:
    """With each name in the place of its root, however the radicand is spelt."""
    for name, root in ((name, root) for name, root in names.items() if root.is_Pow):
        radicand = sp.expand(root.base)
        sums = (s for s in sp.S(formula).atoms(sp.Add) if s.free_symbols == radicand.free_symbols)
        square = Symbol(name, positive=True) ** 2
        formula = sp.S(formula).xreplace({s: square for s in sums if s.is_polynomial() and sp.expand(s) == radicand})
    return formula
