"""From computations at random points to a verdict, with its certificate and its probability of error."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

import numpy as np

from helmholtz.algebra.modular import Unlucky
from helmholtz.algebra.residues import Residues
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.sparse import Integers, reconstruct
from helmholtz.algebra.taylor import Point
from helmholtz.errors import Undecided
from helmholtz.pde.jets import FirstOrder, Jets, generic_rank
from helmholtz.pde.reasons import SpecialPoints

QUICK, THOROUGH = 0.7, 20.0  # efforts: billions of steps at each point
HIGHEST_ORDER = 12
EXACT: Mapping[str, Any] = {"method": "exact", "error_probability": 0.0}  # of what needed no random point
ACCEPTED_ERROR = 1e-6  # further points are tried until the bound is below this, or there are MOST_POINTS
MOST_POINTS = 4
MOST_DRAWS = 5  # of one point, until no denominator vanishes there
USELESS_ERROR = 0.01


@dataclass(frozen=True)
class Decision:
    """Whether a regular solution exists near a generic point. None: not known. False rests on an obstruction."""

    exists: bool | None
    reason: str
    freedom: Mapping[str, int] | None = None  # of the space of all solutions, singular ones included
    certificate: Mapping[str, Any] | None = None
    tests: tuple[Callable[[], object], ...] = field(default=(), compare=False)  # of what it rests on, besides ranks
    is_counted_apart: bool = False  # the freedom is from an exact completion, and not from the certificate

    def is_proved(self) -> bool:
        """By the ranks of its certificate, or else by its tests. An open decision may have no count."""
        if self.exists is None:
            return self.freedom is None
        if self.certificate and self.certificate["method"] != "exact":
            freedom = None if self.is_counted_apart else self.freedom
            return _certifies(self.certificate, self.exists, freedom) and all(test() for test in self.tests)
        return bool(self.tests) and all(test() for test in self.tests)


def _certifies(certificate: Mapping[str, Any], exists: bool, freedom: Mapping[str, int] | None) -> bool:
    if certificate["method"] == "blocks":
        by_ranks = (block for block in certificate["blocks"] if block["method"] != "exact")
        return exists and not freedom and all(_certifies(block, True, None) for block in by_ranks)
    if certificate["method"] == "prolongation":
        return certificate["regular"] == exists and not freedom and certificate["error_probability"] <= USELESS_ERROR
    if len(certificate["points"]) < 2 or certificate["error_probability"] > USELESS_ERROR:
        return False
    if not exists:
        return "singular" in certificate and certificate["singular"]["rank"] < certificate["singular"]["size"]
    if "conformal" in certificate:
        return freedom in (None, {"constants": 1})
    if "involutive_at" not in certificate:
        return False
    dimension = certificate["dimensions"][-1][certificate["involutive_at"]]
    count = next(filter(None, reversed(certificate["characters"])), dimension)
    return freedom is None or count == freedom.get("functions", freedom.get("constants"))


@dataclass(frozen=True)
class Finding:
    """What one point shows. Findings at generic points are equal."""

    exists: bool
    ranks: Mapping[str, Any]  # plain data for the certificate
    freedom: Mapping[str, int] | None = None
    degree: int = field(default=1, compare=False)  # of the polynomial whose zeros are the special points
    leaves_nothing: bool = False  # not even a singular solution


def confirmed(
    generators: Iterable[Generator], examine: Callable[[Point], Finding], seed: int, effort: float
) -> tuple[Finding, dict[str, Any]]:
    """The finding on which two or more random points agree, each with its own prime, and its certificate."""
    rng, generators = Random(seed), list(generators)
    points: list[Point] = []
    findings: list[Finding] = []
    error = 1.0
    while len(points) < 2 or (error > ACCEPTED_ERROR and len(points) < MOST_POINTS):
        point, finding = at_random_point(generators, examine, rng, effort)
        if findings and finding != findings[0]:
            raise Undecided("two random points gave different ranks, so one was special; another seed should settle it")
        points.append(point)
        findings.append(finding)
        error *= min(1, finding.degree / point.prime)
    if error > USELESS_ERROR:
        # A special point can only add solutions, so a point without any is proof.
        if not findings[0].leaves_nothing:
            raise Undecided(
                "the ranks at random points agree, but the equations hold too many roots to bound the error"
            )
        error = 0.0
    listed = [{"prime": point.prime, "point": point.written()} for point in points]
    bound = {"error_probability": rounded_up(error), "error_covers": SpecialPoints()}
    return findings[0], {"method": "jets", "seed": seed, **findings[0].ranks, "points": listed, **bound}


def at_random_point(
    generators: Sequence[Generator], examine: Callable[[Point], Any], rng: Random, effort: float
) -> tuple[Point, Any]:
    for _ in range(MOST_DRAWS):
        point = Point(generators, rng.getrandbits(63), effort)
        try:
            return point, examine(point)
        except Unlucky:
            continue
    raise Undecided("a denominator vanished at every point that was tried")


def examine_jets(expand: Callable[[int], FirstOrder], parameters: int = 0) -> Finding:
    """Prolong until every solution is singular at the point, or the system is involutive.

    `expand(order)` gives the system to that order. The unknowns also depend on `parameters` frozen variables.
    """
    for order in range(2, HIGHEST_ORDER + 1):
        jets = Jets(expand(order))
        while jets.order < order:
            jets.prolong()
            if (finding := obstruction(jets)) is not None:
                return finding
            if found := jets.involution():
                cartan = {"involutive_at": found.order, "characters": list(found.characters)}
                return Finding(True, _ranks(jets) | cartan, found.freedom(parameters))
    raise Undecided(f"the conditions are not yet involutive at order {HIGHEST_ORDER}")


def obstruction(jets: Jets) -> Finding | None:
    for number, family in enumerate(jets.matrices()):
        if singular := degeneracy(jets.residues, family):
            return Finding(False, _ranks(jets) | {"singular": {"matrix": number, **singular}})
    return None


def degeneracy(residues: Residues, family: Integers) -> dict[str, Any] | None:
    """How all of `family[row, column, member]` are singular; None if a random one is regular.

    `kernel` spans the vectors that all of them annihilate, with None for an entry that is no small fraction.
    """
    n = len(family)
    if (rank := generic_rank(residues, family)) == n:
        return None
    if not rank:
        return {"size": n, "rank": 0}
    kernel = residues.nullspace(family.transpose(0, 2, 1).reshape(-1, n))[0].T.tolist()
    return {
        "size": n,
        "rank": rank,
        "vanishing": np.argwhere(~family.any(axis=2)).tolist(),
        "kernel": [[_small_fraction(x, residues.prime) for x in vector] for vector in kernel],
    }


def with_degree(finding: Finding, degree: int, columns: int, depth: int) -> Finding:
    """Each rank rests on a minor of at most `columns` rows, whose entries hold up to `depth` derivatives."""
    return replace(finding, degree=degree * (depth + 1) * columns * (2 * finding.ranks.get("order", 0) + depth + 1))


def _ranks(jets: Jets) -> dict[str, Any]:
    return {"order": jets.order, "dimensions": jets.dimensions}


def _small_fraction(residue: int, prime: int) -> str | None:
    """So small that a random residue passes for one about once in ten million times."""
    q = reconstruct(residue, prime)
    return str(q) if q is not None and abs(q.p) * q.q <= 24 else None


def rounded_up(x: float) -> float:
    return x and float(f"1e{math.ceil(math.log10(x))}")


def verdict_of(exists: bool | None, dissipative: bool) -> str:
    kind = "dissipative" if dissipative else "variational"
    return {True: kind, False: f"not-{kind}", None: "unknown"}[exists]
