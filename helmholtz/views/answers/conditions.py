from collections.abc import Iterator

from sympy import Symbol

from helmholtz.results.conditions import Conditions, Table
from helmholtz.views.answers import document, own_symbols, parts
from helmholtz.views.document import Block, Formula, Heading, Paragraph, listed
from helmholtz.views.paths import unknowns_of_paths


@document.register
def _document(result: Conditions) -> Iterator[Block]:
    if result.connection is None and not result.unknowns:
        yield Paragraph("These are the forward equations. Conditions are posed in coordinates only.")
        return
    if result.connection is not None:
        yield from _geometry(result)
    yield from _conditions(result)


@own_symbols.register
def _own_symbols(result: Conditions) -> list[str]:
    return list(result.unknowns)


def _geometry(result: Conditions) -> Iterator[Block]:
    yield Heading("Geometry")
    yield Formula("Gamma", result.connection, "connection")
    yield Formula("Phi", result.jacobi_endomorphism, "Jacobi endomorphism")
    yield from _components("R", result.curvature, "curvature")
    yield from _components("K", result.drift_curvature, "curvature of the constraints along the motion")
    yield from _components("C", result.constraint_curvature, "curvature of the constraints")
    if result.nonholonomic is not None:
        yield Paragraph(f"The constraints are {'nonholonomic' if result.nonholonomic else 'integrable'}.")
    if result.cartan_two_form:
        yield Heading("The given Lagrangian")
        yield from _components("theta", result.cartan_one_form, "Cartan one-form")
        yield from _components("omega", result.cartan_two_form, "Cartan two-form")
        if result.k_matrix is not None:
            yield Formula("k", result.k_matrix, "$k$-matrix")
        yield from parts.lagrange_multipliers(result.lagrange_multipliers)


def _conditions(result: Conditions) -> Iterator[Block]:
    yield Heading("Conditions")
    if result.system._is_paths:
        yield unknowns_of_paths(
            is_metric=all(len(own) <= len(result.system.coordinates) for own in result.unknowns.values())
        )
    for variables in dict.fromkeys(result.unknowns.values()):
        names = [Symbol(name) for name, own in result.unknowns.items() if own == variables]
        kind = (", functions of ", *listed(variables)) if variables else (", constant",)
        yield Paragraph("Unknown: ", *listed(names), *kind, ".")
    yield from (Formula(condition, 0, label) for label, condition in result.conditions.items())
    if not result.conditions:
        yield Paragraph("There are none: every choice of the unknowns will do.")
    if result.equivalent_conditions:
        yield Heading("The same, with the forces that $L$ does not carry as unknowns")
        yield from (Formula(condition, 0, label) for label, condition in result.equivalent_conditions.items())


def _components(name: str, table: Table, note: str) -> Iterator[Block]:
    for k, (key, value) in enumerate(table.items()):
        yield Formula(f"{name}[{key.replace(',', ', ')}]", value, "" if k else note)
