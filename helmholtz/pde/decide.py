"""Whether a linear PDE has a regular solution near a generic point, and how many solutions it has."""

from helmholtz.algebra.independence import doubts
from helmholtz.algebra.series import Series
from helmholtz.algebra.sparse import Integers
from helmholtz.algebra.taylor import Expansion, Point
from helmholtz.errors import Undecided
from helmholtz.pde.first_order import first_order
from helmholtz.pde.jets import FirstOrder, Forms, count_jets
from helmholtz.pde.reasons import Freedom, Involutive, OnlySingular, Untrusted
from helmholtz.pde.system import LinearPDE
from helmholtz.pde.verdict import THOROUGH, Decision, Finding, confirmed, examine_jets, with_degree


def decide(pde: LinearPDE, seed: int = 0, *, effort: float = THOROUGH) -> Decision:
    """By jets at random points. `effort` bounds the work at each, in billions of steps; beyond it, nothing is known.

    Nothing is known either if the generators may be dependent: then only a verified solution can settle it.
    """
    if reasons := doubts(pde.entries()):
        return Decision(None, Untrusted(reasons[0]))
    system = _AtPoints(*first_order(pde))
    try:
        finding, certificate = confirmed(system.generators, system.examine, seed, effort)
    except Undecided as why:
        return Decision(None, why.reason)
    return Decision(finding.exists, _reason(finding), freedom=finding.freedom, certificate=certificate)


def _reason(finding: Finding) -> Involutive | OnlySingular:
    order = finding.ranks["order"]
    if finding.freedom is not None:
        return Involutive(order, Freedom(finding.freedom))
    return OnlySingular(order, finding.ranks["singular"]["rank"], finding.ranks["singular"]["size"])


class _AtPoints:
    """A first-order PDE. At a point, its algebraic equations are solved and its variables are mixed at random."""

    def __init__(self, pde: LinearPDE, frozen: int) -> None:
        self.pde, self.frozen = pde, frozen
        equations = pde.equations.values()
        self.algebraic = Forms(pde, [e for e in equations if not any(by for _, by in e.terms)])
        self.differential = Forms(pde, [e for e in equations if any(by for _, by in e.terms)])
        self.invertible = [Forms(pde, list(matrix.flat)) for matrix in pde.invertible]
        self._formulas = [forms.formulas for forms in (self.algebraic, self.differential, *self.invertible)]
        self.generators = [*map(pde.field.generator, pde.variables), *(g for f in self._formulas for g in f.generators)]

    def examine(self, point: Point) -> Finding:
        finding = examine_jets(lambda order: self._expand(point, order), self.frozen)
        order, degree = finding.ranks["order"], max(formulas.degree for formulas in self._formulas)
        return with_degree(finding, degree, count_jets(len(self.pde.unknowns), len(self.pde.variables), order), order)

    def _expand(self, point: Point, order: int) -> FirstOrder:
        residues, variables = point.residues, self.pde.variables
        m = len(variables)
        series, (slopes, inverse) = Series(residues, m, order), residues.random_frame(m)
        start = [point.values(self.pde.field(x)) for x in variables]

        def expansion(degree: int) -> Expansion:
            ring = series.truncated(degree)
            return Expansion(point, ring, dict(zip(variables, ring.affine(start, slopes).T)))

        basis = series.kernel(self.algebraic.expand(expansion(order), slice(m, None))[:, :, 0])
        gradient = series.gradient(basis)

        def pulled_back(forms: Forms, degree: int) -> Integers:
            """In the new variables y, for the functions h of f = basis @ h."""
            ring, given = series.truncated(degree), forms.expand(expansion(degree))
            size, count, _, r = given.shape
            given[:, :, :m] = residues.matmul(inverse, given[:, :, :m])
            result = ring.matmul(given.reshape(size, count * (m + 1), r), basis)
            result = result.reshape(size, count, m + 1, basis.shape[2])
            slope = gradient[:size].reshape(size, m * r, basis.shape[2])
            result[:, :, m] += ring.matmul(given[:, :, :m].reshape(size, count, m * r), slope)
            return result % point.prime

        values = [pulled_back(forms, 0)[0] for forms in self.invertible]
        matrices = [a.reshape(*matrix.shape, *a.shape[1:]) for a, matrix in zip(values, self.pde.invertible)]
        return FirstOrder(series, pulled_back(self.differential, order - 1), matrices)
