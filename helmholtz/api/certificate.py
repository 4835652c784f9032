"""Re-checking the certificate of a verdict."""

from collections.abc import Mapping
from typing import Any

from helmholtz.api.table import VERBS
from helmholtz.api.verbs import decide
from helmholtz.errors import InputError, Undecided
from helmholtz.views.json import data


def recheck(problem: Any, certificate: Mapping[str, Any], **keys: Any) -> bool:
    """Whether `problem` has the recorded ranks at the recorded points and primes, computed afresh.

    `certificate` is that of a result, or its JSON. `keys` are those of `decide` that the question was asked with.

    >>> equations = ["x'' = x^2 + y^2", "y'' = x"]
    >>> helmholtz.recheck(equations, helmholtz.decide(equations).to_dict()["certificate"])
    True
    """
    if not isinstance(certificate, Mapping) or "method" not in certificate:
        raise InputError("expected the `certificate` of a verdict, which names its `method`")
    if certificate["method"] == "exact" and "verdict" not in certificate:
        raise InputError("this `exact` certificate names no `verdict`, so it records nothing; `decide` gives a new one")
    keys |= dict.fromkeys(VERBS["decide"].unused(keys))  # the verdict may be that of `solve`
    result = decide(problem, **{**keys, "seed": certificate.get("seed", keys.get("seed", 0))})
    if result.verdict == "unknown":
        raise Undecided(f"the certificate could not be checked: {result.reason}")
    return bool(data(result.certificate) == data(certificate))
