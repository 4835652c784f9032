"""The findings about a multiplier, in words that a reader can check."""

from collections.abc import Mapping, Sequence
from typing import Any

from helmholtz.inverse.multiplier import Multiplier
from helmholtz.pde.verdict import Finding, freedom_in_words
from helmholtz.words import series

MOST_NAMED = 12  # entries of g


def reason_for(finding: Finding, multiplier: Multiplier) -> str:
    ranks = finding.ranks
    if "level" in ranks:
        return f"{_symmetry(ranks['level'])} {_degeneracy(ranks['singular'], multiplier)}"
    entries, left = ranks["hierarchy"][0], ranks["hierarchy"][-1]
    algebraic = f"{_symmetry(len(ranks['hierarchy']) - 1)} leaves {left} of the {entries} entries of g free"
    if left == entries:
        algebraic = "Phi is a multiple of the identity, so no algebraic condition restricts g"
    if "conformal" in ranks:
        return (
            f"{algebraic}; the differential conditions fix that one up to a constant factor, "
            "and are compatible, so there is a regular multiplier, unique up to that factor"
        )
    restricted = " and the restrictions on g" if multiplier.is_restricted else ""
    prolonged = f"{algebraic}; prolonged to order {ranks['order']}, the system of differential conditions{restricted}"
    if finding.freedom is None:
        return f"{prolonged} {_degeneracy(ranks['singular'], multiplier)}"
    return (
        f"{prolonged} passes Cartan's test and leaves a regular g, so by the Cartan-Kähler theorem "
        f"there are multipliers, which depend on {freedom_in_words(finding.freedom)}"
    )


def _symmetry(count: int) -> str:
    if count > 3:
        return f"the symmetry of g nabla^k(Phi) for k = 0 to {count - 1}"
    return f"the symmetry of {series(['g Phi', 'g nabla(Phi)', 'g nabla^2(Phi)'][:count])}"


def _degeneracy(singular: Mapping[str, Any], multiplier: Multiplier) -> str:
    if not singular["rank"]:
        return "forces g = 0"
    names = [multiplier.unknowns[a, b].name for a, b in singular["vanishing"] if (a, b) in multiplier.unknowns]
    facts = []
    if names:
        facts.append(
            f"forces {' = '.join(names)} = 0" if len(names) <= MOST_NAMED else f"makes {len(names)} entries of g vanish"
        )
    if singular["kernel"]:
        facts.append(f"puts {_vector(singular['kernel'][0], multiplier)} in the kernel of g")
    else:
        facts.append(f"bounds the rank of g by {singular['rank']}")
    return f"{' and '.join(facts)}, so det g = 0"


def _vector(entries: Sequence[str | None], multiplier: Multiplier) -> str:
    used = [x.name for x, entry in zip(multiplier.space.free, entries) if entry != "0"]
    if len(used) == 1:
        return f"the direction of {used[0]}"
    if None in entries or len(entries) > MOST_NAMED:
        return f"a combination of the directions of {series(used)}" if len(used) <= MOST_NAMED else "a vector"
    return f"the vector ({', '.join(map(str, entries))})"
