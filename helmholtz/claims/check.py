"""The one gate between the mathematics and the results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sympy import Basic, Symbol

from helmholtz.algebra.element import Element
from helmholtz.claims.manifold import Manifold
from helmholtz.claims.readings import Nonzero, Readings, stays_nonzero
from helmholtz.claims.region import Region
from helmholtz.claims.validity import between_limits, where_defined
from helmholtz.claims.verified import Verified, facts, named_facts, roles
from helmholtz.claims.writing import Writer
from helmholtz.errors import CheckFailed

T = TypeVar("T")
Fields = dict[str, Any]  # a statement that is a table of a record's fields


class Claim(ABC, Generic[T]):
    """A statement about elements of a field. A no, a count and "there are no others" are claims as a formula is."""

    @abstractmethod
    def holds(self) -> bool:
        """Whether its residuals vanish, or its obstruction does not, or its certificate proves it."""

    @abstractmethod
    def statement(self, write: Writer) -> T:
        """As users see it: a record, or a table of a record's fields. Every formula in it comes from `write`."""

    def role(self) -> str:
        """What its formulas are stated as, if the statement has no fields to say so."""
        return ""

    def subject(self) -> Iterable[Element]:
        """What it is about, such as the equations. It holds only where these are defined, as its formulas are."""
        return ()

    def region(self) -> Region:
        """What else it takes for granted."""
        return Region()

    def manifold(self) -> Manifold | None:
        """If it is given, the claim is about its points only, and formulas are written in their short forms there."""
        return None

    def defined_symbols(self) -> Collection[Symbol]:
        """Those that it makes functions of the variables, such as momenta. A bound on them is only their range."""
        return ()

    def denials(self, statement: T) -> Collection[str]:
        """The fields that say that something fails, or that there is no more of it. By default, all its verdicts.

        Where decimals may have been rounded, these are shown only if it `is_firm`.
        """
        return [fact[0] for fact in _verdicts(statement)]

    def obstructions(self) -> Nonzero:
        """What its denials find to be non-zero, under keys that are the same for every reading of the decimals."""
        return {}

    def is_plainly_firm(self) -> bool:
        """Whether its denials can be seen to rest on no rounding, without moving any decimal."""
        return False

    def is_firm(self, readings: Readings) -> bool:
        """Whether its denials are shown to outlast the moving of the decimals. Without a test, they are not."""
        own = self.obstructions()
        return bool(own) and stays_nonzero([own, *(other.obstructions() for other in readings.counterparts())])


class Affirmation(Claim[T]):
    """It only says that something exists or vanishes, and that is so for the decimals as they were typed."""

    def denials(self, statement: T) -> Collection[str]:
        return ()


def check(claim: Claim[T]) -> Verified[T]:
    """Tests the claim, has it written, and finds the region from what was written. Nothing is rewritten after that."""
    if not claim.holds():
        raise CheckFailed(f"{type(claim).__name__} does not hold")
    manifold = claim.manifold()
    statement = claim.statement(write := Writer(manifold))
    stated = frozenset(facts(statement))
    formulas = [fact for fact in stated if isinstance(fact, Basic)]
    if unwritten := [formula for formula in formulas if formula not in write.formulas]:
        raise CheckFailed(f"{type(claim).__name__} states a formula that was not checked: {str(unwritten[0])[:200]}")
    region = where_defined([*claim.subject(), *write.elements]) & between_limits(formulas) & claim.region()
    region = manifold.within(region) if manifold else region
    verified = object.__new__(Verified)
    stated = stated.union(named_facts(statement), roles(statement, claim.role()))
    vars(verified).update(claim=claim, statement=statement, region=region, facts=stated)
    return verified


@dataclass
class Definition(Claim[T]):
    """Formulas that are true by the way they were computed, such as momenta. Only their written form needs a check."""

    written: Callable[[Writer], T]
    granted: Region = Region()
    on: Manifold | None = None
    defines: str = ""  # the role of a lone formula

    def role(self) -> str:
        return self.defines

    def holds(self) -> bool:
        return True

    def statement(self, write: Writer) -> T:
        statement = self.written(write)
        if verdicts := _verdicts(statement):
            raise CheckFailed(f"a definition cannot state {verdicts[0]}")
        return statement

    def region(self) -> Region:
        return self.granted

    def manifold(self) -> Manifold | None:
        return self.on


def _verdicts(statement: object) -> list[tuple[str, object]]:
    stated = (*facts(statement), *named_facts(statement))
    return [fact for fact in stated if isinstance(fact, tuple) and _says_something(fact[1])]


def _says_something(value: object) -> bool:
    """An empty list does not, nor a table of them."""
    if isinstance(value, frozenset):
        return any(_says_something(item) for _, item in value)
    return value != ()
