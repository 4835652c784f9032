from collections.abc import Iterator, Sequence

from sympy import Eq, Ne, Symbol

from helmholtz.mechanics.problem import Problem
from helmholtz.results import vakonomic as records
from helmholtz.results.vakonomic import Abnormal, Comparison, Extremals, VakonomicEquations
from helmholtz.views.answers import document, plots
from helmholtz.views.answers.bracket import formulas
from helmholtz.views.document import Block, Curve, Formula, Heading, Paragraph, Part, Plot, headline, listed, sentence
from helmholtz.views.wording import Words

_GOH = {True: " They meet Goh's condition.", False: " Most fail Goh's condition.", None: ""}
WORDS: Words = {
    records.Stabilising: "running the constraint algorithm",
    records.SeekingAbnormal: "looking for abnormal extremals",
    records.Comparing: "comparing with nonholonomic motion",
    records.NotCompared: "whether its motions are vakonomic could not be decided",
    records.NotIntegrated: "{exact}. The motions were not integrated: {cause}",
}


@document.register
def _equations(result: VakonomicEquations) -> Iterator[Block]:
    is_singular = result.regular is False
    regular = "regular" if result.regular else "regular for the decimals as typed"
    yield headline("Vakonomic equations", "singular" if is_singular else regular)
    if result.system.accelerations and result.system.constraints:
        yield Paragraph("The accelerations under System are the nonholonomic ones. The normal vakonomic motion is:")
    yield from formulas(result.rates)
    yield from (Formula(condition, 0, "optimality") for condition in result.conditions)
    if is_singular:
        yield Paragraph("The equations do not fix every acceleration, and the momenta are not independent.")
        yield from (Formula(constraint, 0, "primary constraint") for constraint in result.primary_constraints)
    if result.final_constraints is not None:
        yield from _final_constraints(result.final_constraints)
    yield from _abnormal(result)
    yield Heading("Momenta")
    yield from formulas(result.momenta)
    yield from formulas(result.momentum_rates)
    if result.lagrange_multipliers:
        yield Heading("With Lagrange multipliers")
        yield from formulas(result.lagrange_multipliers)
        yield from (Formula(equation, 0) for equation in result.equations)
    yield Heading("Bracket" if is_singular else "Hamiltonian and bracket")
    if result.hamiltonian is not None:
        yield Formula("H", result.hamiltonian)
    elif not is_singular:
        yield Paragraph("No closed form of the Hamiltonian was found.")
    yield from formulas(result.bracket, "{*}")
    if result.nonholonomic:
        yield from _compared(result.nonholonomic, result.system.time)


@plots.register
def _plots(result: VakonomicEquations, problem: Problem) -> Iterator[Plot]:
    from helmholtz.questions.vakonomic import both_motions  # only a report needs the mathematics

    paths = both_motions(problem)
    caption = f"Approximate: both {paths.setting()}."
    drawn = list(paths.first)

    def figure(title: str, x: Symbol | None, y: Symbol) -> Plot:
        motions = {"nonholonomic": paths.first, "vakonomic": paths.second}
        curves = [
            Curve(name, (path[x] if x else paths.times).tolist(), path[y].tolist(), dashed=name == "vakonomic")
            for name, path in motions.items()
        ]
        return Plot(title, str(x or problem.time), str(y), curves, caption, equal_axes=x is not None)

    if len(drawn) > 1:
        yield figure("Vakonomic against nonholonomic path", drawn[0], drawn[1])
    widest = max(drawn, key=lambda x: abs(paths.first[x] - paths.second[x]).max())
    yield figure("Where the two motions differ most", None, widest)


def _final_constraints(parts: Sequence[Extremals]) -> Iterator[Block]:
    if not parts:
        yield Heading("Final constraints: no motion")
        yield Paragraph("The constraints and their rates contradict one another, for generic constants.")
    for number, part in enumerate(parts, 1):
        title = "Final constraints" if part.settled else "Constraints so far"
        yield Heading(title + (f", part {number} of {len(parts)}" if len(parts) > 1 else ""))
        yield from _extremals(part)
        if not part.settled:
            yield Paragraph("These could not be solved further, and more constraints may follow from them.")
    if parts:
        yield Paragraph("This is for generic constants. Motions that stay where a rank drops are not examined.")


def _extremals(part: Extremals) -> Iterator[Block]:
    yield from formulas(part.values)
    yield from (Formula(f, 0) for f in part.zero)
    yield from (Formula(None, Ne(f, 0, evaluate=False)) for f in part.nonzero)
    yield from (Formula(Symbol(name), rate, "motion") for name, rate in part.rates.items())
    if part.arbitrary:
        yield Paragraph("Any function of time will do for ", *listed(part.arbitrary), ".")


def _abnormal(result: VakonomicEquations) -> Iterator[Block]:
    generic = ", for generic constants" if result.system.parameters else ""
    if result.abnormal is None:
        yield Paragraph(
            "Those are the normal extremals. The abnormal ones were not settled, and a minimiser may be one."
        )
        return
    if not result.abnormal:
        if result.system.constraints or result.system.kinematics:
            yield Paragraph(f"Where the constraints as solved are defined, only rest is an abnormal extremal{generic}.")
        return
    yield Paragraph(
        f"Those are the normal extremals. Rest apart, the abnormal ones are these{generic}. "
        "They do not depend on $L$, and have momenta of their own, which are not all zero."
    )
    for number, part in enumerate(result.abnormal, 1):
        count = len(result.abnormal)
        title = "Abnormal extremals" + (f", part {number} of {count}" if count > 1 else "")
        yield Heading(title + (": perhaps only of these coordinates" if part.degenerate else ""))
        if part.degenerate:
            yield Paragraph(
                "The Hessian of $L$ loses rank here, as it does where Euler's angles or polar coordinates fail. "
                "If that is the cause, these may be rest, or not abnormal: ask again in coordinates that hold there."
            )
        yield from _extremals(part)
        if part.settled:
            yield Paragraph(*_strictness(part), _GOH[part.goh])
        else:
            yield Paragraph("These equations could not be solved further. They may have no solution but rest.")


def _strictness(part: Abnormal) -> Iterator[Part]:
    if part.strict is None:
        yield "Whether they are strict was not settled"
    elif part.strict:
        yield "They are strict: none is also normal"
    elif part.normal_rates:
        rates = [Eq(Symbol(name), rate, evaluate=False) for name, rate in part.normal_rates.items()]
        yield from ("Those with ", *listed(rates, " and "), " are also normal, and the others strict")
    else:
        yield "They are not strict: each is also normal"
    if part.exceptions:
        walls = [Eq(f, 0, evaluate=False) for f in part.exceptions]
        yield from (", except perhaps those that stay where ", *listed(walls, " or "))
    yield "."


def _compared(comparison: Comparison, time: Symbol) -> Iterator[Block]:
    yield Heading("Against nonholonomic motion")
    yield sentence(comparison.reason)
    yield from formulas(comparison.multipliers)
    if apart := comparison.separation:
        setting = [part for x, v in {**apart.start, **apart.stand_ins}.items() for part in (", ", x, f" $= {v:.6g}$")]
        yield Paragraph(
            f"Approximate: the two motions differ by ${apart.distance:.1e}$ up to ",
            time,
            f" $= {apart.until:.3g}$, from ",
            *setting[1:],
            *([". The values of ", *listed(list(apart.stand_ins)), " are stand-ins"] if apart.stand_ins else []),
            ".",
        )
