"""An answer as a script that checks it with SymPy alone.

`kit` holds the checking functions, and `sources` copies those that a script needs. `posing` states the user's problem,
and each record has a part, registered with `cover`, that states its formulas and names the checks.
"""

from helmholtz.errors import Undecided
from helmholtz.results.origin import Origin
from helmholtz.results.result import Result
from helmholtz.results.status import Standing
from helmholtz.views.printing import with_primes
from helmholtz.views.proof import brackets, fields, integrals, lagrangians  # noqa: F401  (they register their parts)
from helmholtz.views.proof.posing import Posing, cover
from helmholtz.views.proof.script import Script


def render(result: Result, origin: Origin) -> str:
    """Raises `Undecided`, with the reason, if there is nothing in the answer that a script could check."""
    script = Script(result, origin)
    script.abbreviate(getattr(result, "abbreviations", {}))
    side = result.sides[0].where if result.sides and not result.where and result.standing is Standing.NO else ()
    if side:  # the grounds in the record are those of the first
        script.note(f"Only the side where {' and '.join(map(with_primes, side))} is checked here.")
    cover(result, Posing(script, origin.posed, origin.read, result, side))
    if not script.proved:
        why = f", and none covers {script.omitted[-1]}" if script.omitted else ""
        raise Undecided(f"this answer holds no formula that a script can check{why}")
    if origin.posed.unsolving:
        how = "approximately " if result.fitted else ""
        script.omits(f"that these equations are {how}the typed accelerations times a mass matrix")
    return script.text()
