"""Results as JSON data: dataclasses and mappings become objects, and expressions strings in SymPy's syntax."""

import math
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from numbers import Integral, Real
from typing import Any

from sympy import Basic, ImmutableSparseMatrix, MatrixBase

from helmholtz.reason import Reason
from helmholtz.views.printing import sympy_syntax
from helmholtz.views.wording import plain


def answer(result: Any) -> dict[str, Any]:
    """In decimals if its problem has any, but for a certificate, which is compared as it stands."""
    if not result.system._decimals:
        return dict(data(result))
    from helmholtz.views.decimals import InDecimals

    table = data(result, decimals := InDecimals(result))
    certificate = {"certificate": data(result.certificate)} if "certificate" in table else {}
    return {**table, **certificate, "rounded": decimals.has_rounded}


def data(value: object, shown: Callable[[Basic], Basic] | None = None) -> Any:
    """A field named with a trailing underscore loses it; one named with a leading underscore is left out."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Reason) and shown:
        return plain(value, shown)
    if isinstance(value, str):
        return str(value)  # a reason's text alone
    if isinstance(value, ImmutableSparseMatrix):
        return {"shape": list(value.shape), "entries": data(dict(sorted(value.todok().items())), shown)}
    if isinstance(value, MatrixBase):
        return data(value.tolist(), shown)
    if isinstance(value, Basic):
        return sympy_syntax(shown(value) if shown else value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else None
    if is_dataclass(value):
        names = [f.name for f in fields(value) if not f.name.startswith("_")]
        return {name.removesuffix("_"): data(getattr(value, name), shown) for name in names}
    if isinstance(value, Mapping):
        return {_key(key): data(item, shown) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [data(item, shown) for item in value]
    raise TypeError(f"a {type(value).__name__} has no JSON form")


def _key(key: object) -> str:
    return ",".join(map(_key, key)) if isinstance(key, tuple) else str(data(key))
