"""A claim that has passed its check, and the test that a record states nothing else."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import MISSING, Field, dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from sympy import Basic, MatrixBase
from sympy.core.relational import Relational

from helmholtz.claims.region import Region
from helmholtz.errors import CheckFailed
from helmholtz.reason import Finding, Reason

if TYPE_CHECKING:
    from helmholtz.claims.check import Claim

T_co = TypeVar("T_co", covariant=True)


class Verified(Generic[T_co]):
    """Made by `claims.check.check` alone."""

    claim: "Claim[Any]"
    statement: T_co
    region: Region
    facts: frozenset[Hashable]  # its formulas, also in their roles, and each verdict or count with its field

    def __init__(self) -> None:
        raise TypeError("only `check` makes a Verified")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Verified cannot be changed")


def claimed(default: Any = MISSING) -> Any:
    """A field with a verdict, a count or a flag. It needs a claim unless it is None, "unknown" or its default."""
    return field(default=default, metadata={"claimed": True})


def stated_as(role: str, **settings: Any) -> Any:
    """A field of principal answers. Each, even a bare symbol or a number, needs a claim that gives it this role."""
    return field(**settings, metadata={"role": role})


@dataclass(frozen=True)
class InRole:
    role: str
    formula: Hashable


def roles(statement: object, role: str) -> Iterator[InRole]:
    """A formula's role is the name of its field in the statement, unless the claim names one for all."""
    if role:
        yield from _in_role(role, statement)
    elif isinstance(statement, Mapping) or is_dataclass(statement):
        for name, value in (statement if isinstance(statement, Mapping) else vars(statement)).items():
            yield from (fact for fact in _in_role(name, value) if isinstance(fact.formula, Basic))


def unchecked(**settings: Any) -> Any:
    """A field whose formulas claim nothing: the input as it was read, a region, or floating-point results."""
    return field(**settings, metadata={"unchecked": True})


def facts(statement: object) -> Iterator[Hashable]:
    """What it says. Formulas count wherever they stand; `claimed` fields, and keys of a table, with their names."""
    if isinstance(statement, MatrixBase):
        yield from facts(list(statement.values()))
    elif isinstance(statement, Relational):
        yield from facts(statement.args)
    elif isinstance(statement, Basic):
        yield from [statement] if statement.args and not _is_name(statement) else []
    elif isinstance(statement, Mapping):
        yield from facts(list(statement.values()))
    elif isinstance(statement, tuple | list):
        yield from (fact for item in statement for fact in facts(item))
    elif isinstance(statement, Finding):
        yield statement
        yield from facts(vars(statement))
    elif isinstance(statement, Reason):
        yield from facts([part for part in vars(statement).values() if isinstance(part, Reason)])
    elif is_dataclass(statement):
        for own in fields(statement):
            yield from _of_field(own, getattr(statement, own.name))


def named_facts(statement: object) -> Iterator[Hashable]:
    """A statement may be a table of a record's fields."""
    if isinstance(statement, Mapping):
        for name, value in statement.items():
            if _is_plain(value) or (name == "certificate" and value):  # which also holds floats and gaps
                yield name, _plain(value)


def check_stated(record: object, claims: Iterable[Verified[Any]]) -> None:
    proved = [claim.facts for claim in claims]
    for fact in facts(record):
        if not any(fact in own for own in proved):
            raise CheckFailed(f"a {type(record).__name__} holds what no claim has checked: {str(fact)[:200]}")


def _of_field(own: Field[Any], value: object) -> Iterator[Hashable]:
    if own.metadata.get("claimed"):
        yield from [] if value in (None, "unknown", own.default) else [(own.name, _plain(value))]
    elif role := own.metadata.get("role"):
        yield from _in_role(role, value)
    elif not own.metadata.get("unchecked"):
        yield from facts(value)


def _in_role(role: str, value: object) -> Iterator[InRole]:
    if isinstance(value, Mapping | tuple | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _in_role(role, item)
    elif value is not None:
        yield InRole(role, value.as_immutable() if isinstance(value, MatrixBase) else value)


def _is_name(expr: Basic) -> bool:
    """An unknown function or its derivative, as on the left of an equation."""
    return bool(expr.is_Derivative or (expr.is_Function and hasattr(expr, "name"))) and all(
        x.is_Symbol for x in (expr.expr if expr.is_Derivative else expr).args
    )


def _is_plain(value: object) -> bool:
    if isinstance(value, Mapping | tuple | list):
        return all(map(_is_plain, value.values() if isinstance(value, Mapping) else value))
    return isinstance(value, str | int)


def _plain(value: Any) -> Hashable:
    if isinstance(value, Mapping):
        return frozenset((key, _plain(item)) for key, item in value.items())
    return tuple(map(_plain, value)) if isinstance(value, tuple | list) else value
