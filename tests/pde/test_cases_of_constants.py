import sympy as sp

from helmholtz.algebra.field import Field
from helmholtz.algebra.locus import ParameterSpace
from helmholtz.algebra.matrices import array
from helmholtz.pde import ansatz, trials
from helmholtz.pde.cases import WithinAnsatz
from helmholtz.pde.frobenius import involutive_closure
from helmholtz.pde.strata import Case, split
from helmholtz.pde.system import Linear, LinearPDE, Unknown

x, y, z, a = sp.symbols("x y z a")


def test_hermites_equation_has_polynomial_solutions_at_the_even_numbers():
    field, f = Field([x], [a]), Unknown("f", (x,))
    h = Linear.of(field, f)
    equation = h.diff(x).diff(x) - h.diff(x) * field(2 * x) + h * field(a)
    pde = LinearPDE(field, (x,), (f,), {"hermite": equation}, (array([[h]]),))
    space = trials.polynomials(pde, trials.unit_seeds(pde), [field.generator(x)], 4)
    found = {}

    class Polynomials(WithinAnsatz):
        def spanned(self, locus, basis):
            found[locus.values[a].expr()] = basis
            return Case(locus, True), []

    *_, cases = split(Polynomials(ParameterSpace(field, [a]), pde, space))
    assert sum(case.exists for case in cases) == 5
    assert set(found) == {0, 2, 4, 6, 8}
    for value, (solution,) in found.items():
        assert sp.cancel(solution[f].expr() / sp.hermite(value / 2, x)).is_number


def along(field, rows, source):
    f, c = Unknown("f", (x, y, z)), Unknown("c", ())
    equations = []
    for row in rows:
        slope = sum(Linear.of(field, f).diff(s) * field(v) for s, v in zip((x, y, z), row))
        equations.append(slope - Linear.of(field, c) * field(source(row)))
    return involutive_closure(field, equations, f), {c: field.one}


def derivative_of(f):
    return lambda row: sum(v * f.diff(s) for s, v in zip((x, y, z), row))


def test_two_derivatives_along_a_contact_distribution_fix_a_function():
    f = sp.sin(x) * z + 1 / y
    field = Field([x, y, z], [f])
    closure, one = along(field, [(1, 0, y), (0, 1, 0)], derivative_of(f))
    ((_, found),) = closure.solutions([one])
    assert not closure.conditions and not (found - field(f)).depends_on(x, y, z)


def test_derivatives_of_no_function_leave_a_condition():
    closure, _ = along(Field([x, y, z]), [(1, 0, y), (0, 1, 0)], lambda row: row[0] * y**2)
    assert closure.conditions


def test_a_function_is_found_along_an_integrable_distribution():
    f, rows = sp.log(y) + x**2 + z * x, [(1, x**2 + y, 0), (0, 0, 1)]
    field = Field([x, y, z], [f])
    closure, one = along(field, rows, derivative_of(f))
    ((mix, found),) = closure.solutions([one])
    (scale,) = mix.values()
    assert all(sp.simplify(derivative_of((found / scale).expr() - f)(row)) == 0 for row in rows)


def test_the_ansatz_survives_generators_that_appear_while_it_is_assembled():
    functions = [sp.Function(f"V{k}")(x) for k in range(12)]
    field, f = Field([x, y], functions), Unknown("f", (x, y))
    h = Linear.of(field, f)
    pde = LinearPDE(field, (x, y), (f,), {"first": h.diff(y), "second": h.diff(x)})
    assert len(ansatz.solve(pde, [trials.single({f: field(v)}) for v in [1, *functions]])) == 1
