"""`integrals`: conservation laws, as density and flux, from the equations alone."""

from collections.abc import Iterator

from helmholtz.claims.check import Fields, check
from helmholtz.claims.verified import Verified
from helmholtz.errors import InputError, Undecided
from helmholtz.fields.claims.currents import Conserved, Listed
from helmholtz.fields.conservation import Laws
from helmholtz.fields.system import FieldSystem
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.fields.posing import consistent, echo
from helmholtz.results.fields import ConservationLaws
from helmholtz.results.system import SystemView


def run(problem: Problem) -> Iterator[ConservationLaws | SystemView]:
    unfit = {
        "candidate": problem.candidate,
        "variables": problem.options.variables,
        "unknowns": problem.unknowns or None,
    }
    for key in (key for key, value in unfit.items() if value is not None):
        raise InputError(f"`{key}` does not go with field equations; leave it out")
    system = FieldSystem.of(consistent(problem))
    yield (view := echo(system))
    laws, found = Laws(system), list[Verified[Fields]]()

    def result() -> ConservationLaws:
        if laws.searched is None:
            raise Undecided("not even the simplest multipliers could be sought", abandoned=laws.search.abandoned)
        listed = check(Listed(system, [own.claim.law for own in found], laws.searched))  # type: ignore[attr-defined]
        written = tuple(own.statement["law"] for own in found)
        return ConservationLaws(
            system=view,
            conservation_laws=written,
            names=(),
            integrals=tuple(law.density for law in written if law.density is not None),
            **listed.statement,
            abandoned=laws.search.abandoned,
            _claims=(*found, listed),
        )

    for batch in laws.batches():
        found += [check(Conserved(system, law)) for law in batch]
        found.sort(key=lambda own: any(q.has(*system.variables) for q in own.statement["law"].multiplier))
        yield result()
    yield result()
