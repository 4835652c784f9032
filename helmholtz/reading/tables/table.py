"""Columns with their names and units, and the numbers in them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from helmholtz.errors import InputError
from helmholtz.numerics.evaluation import Floats
from helmholtz.reading.notation.vocabulary import LETTER_NAMES

_NOT_FINITE = "nan", "-nan", "inf", "-inf", "+inf", "infinity", "-infinity"
MISSING = frozenset({"", "-", "--", "?", "na", "n/a", "#n/a", "null", "none", *_NOT_FINITE})
UNIT = re.compile(
    r"[mµμun]?s|secs?|seconds?|min|h|d|days?|yr|years?"
    r"|[cdkmµμun]?m|px|pixels?|in|ft|au|m?rad(ians?)?|deg(rees?)?|°|[mk]?N([ *.·]?m)?|-",
    re.I,
)
_BRACKETED = re.compile(r"(.*?)\s*(?:[(\[]|(?<!_)\{)([^)\]}]*)[)\]}]")
_CLOCK = r":|\d-\d\d-|\d\.\d\d\.\d{4}"
_SUFFIXED = re.compile(r"(.+?)(\s*/\s*|\s+in\s+|\s*,\s*|\s+|_(?=deg|rad))(\S+)")


class Heading(NamedTuple):
    typed: str
    name: str
    unit: str

    @classmethod
    def of(cls, typed: str, unit: str = "") -> "Heading":
        """From `x (mm)`, `x [mm]`, `x/mm` or `x in mm`; `y[0]` and `v_{x}` have no unit."""
        typed = typed.strip()
        if (match := _BRACKETED.fullmatch(typed)) and match[1] and not match[2].isdigit():
            return cls(typed, spelled(match[1]), match[2].strip())
        if (match := _SUFFIXED.fullmatch(typed)) and UNIT.fullmatch(match[3]):
            return cls(typed, spelled(match[1]), match[3])
        return cls(typed, spelled(typed), unit.strip(" ()[]{}"))


def spelled(text: str) -> str:
    """As the name of a symbol: `Bob X` is Bob_X, and a Greek letter is written out."""
    letters = "".join(
        LETTER_NAMES.get(c, c) for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
    )
    return re.sub(r"[\W_]+", "_", letters).strip("_")


@dataclass(frozen=True, eq=False)
class Table:
    place: str  # in messages
    cells: Any  # a data frame. Its columns are numbered from 0, and its index holds the numbers of its lines
    headings: Sequence[Heading] | None
    line: str = "line"
    decimals: str = ""  # the marks that the file plainly uses as decimal ones

    @property
    def width(self) -> int:
        return len(self.cells.columns)

    def label(self, column: int) -> str:
        return f"column {self.headings[column].typed[:40]!r}" if self.headings else f"column {column + 1}"

    def find(self, wanted: str) -> int | None:
        """By its heading as typed, then without its unit, then in any case; or by its number."""
        name = Heading.of(wanted).name
        tests = (
            lambda h: h.typed == wanted,
            lambda h: spelled(wanted) in (h.name, spelled(h.typed)),
            lambda h: name.casefold() == h.name.casefold(),
        )
        for test in tests if name else ():
            if found := [k for k, heading in enumerate(self.headings or ()) if test(heading)]:
                if found[1:]:
                    places = " and ".join(str(k + 1) for k in found)
                    raise InputError(
                        f"{self.place}: columns {places} are each named {wanted!r}; give one by its number"
                    )
                return found[0]
        return int(wanted) - 1 if re.fullmatch("[0-9]{1,6}", wanted) and 0 < int(wanted) <= self.width else None

    def parted(self, names: Iterable[str]) -> list[str]:
        """Spaces separate names, unless a column is called so."""
        return [word for name in names for word in ([name] if self.find(name) is not None else name.split())]

    def numbers(self, column: int) -> Floats:
        """NaN where a value is missing."""
        cells = self.cells[column]
        if cells.dtype.kind in "iuf":
            return cells.to_numpy(dtype=float, na_value=np.nan)
        text = self._ungrouped(self._text(column), column)
        values = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
        self._check(text[values.isna() & text.notna()], column, "is not a number; write it plainly, or leave it empty")
        return values.to_numpy(dtype=float, na_value=np.nan)

    def times(self, column: int) -> tuple[Floats, bool]:
        """And whether they were dates or times of day, which become seconds from the first."""
        cells = self.cells[column]
        if cells.dtype.kind in "iu" and abs(cells).max() > 2**53:
            return (cells - cells.min()).to_numpy(dtype=float, na_value=np.nan), False
        if cells.dtype.kind not in "mM":
            if cells.dtype.kind in "iuf" or not (text := self._text(column)).str.contains(_CLOCK).any():
                return self.numbers(column), False
            if text.str.fullmatch(r"\d+:\d\d").all():
                self._check(text.dropna(), column, "may be hours and minutes, or minutes and seconds; write h:mm:ss")
            text = text.str.replace(",", ".").str.replace(r"^(\d\d)\.(\d\d)\.(\d{4})", r"\3-\2-\1", regex=True)
            if text.str.contains("-").any():
                cells = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
            else:
                cells = pd.to_timedelta(text.where(text.str.count(":") != 1, "0:" + text), errors="coerce")
            self._check(text[cells.isna() & text.notna()], column, "is not a time; write it as 2024-12-31 23:59:58.25")
        return (cells - cells.min()).dt.total_seconds().to_numpy(dtype=float, na_value=np.nan), True

    def _text(self, column: int) -> Any:
        text = self.cells[column].astype("string").str.strip()
        if not "".join(text.dropna()).isascii():
            text = text.str.normalize("NFKC").str.replace("−", "-")
        return text.mask(text.str.lower().isin(MISSING))

    def _ungrouped(self, text: Any, column: int) -> Any:
        """Without separators of thousands. The rest of the file tells what 1,250 or 1.250 is."""
        if " " in "".join(text.dropna()):
            text = text.str.replace(r"(?<=\d) (?=\d{3}(?!\d))", "", regex=True)
        for mark, other, name in (",", ".", "comma"), (".", ",", "point"):
            has_mark = text.str.contains(mark, regex=False, na=False)
            own, grouped = text[has_mark], rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{other}]\d*)?"
            if len(own) and own.head(50).str.fullmatch(grouped).all() and own.str.fullmatch(grouped).all():
                if self.decimals == other or own.str.contains(r"[.,].*[.,]").any():
                    return text.str.replace(mark, "", regex=False)
                is_open = other in self.decimals or (mark == "," and not self.decimals)
                if is_open or text[~has_mark].str.fullmatch(r"-?\d{3}", na=False).any():
                    self._check(
                        own, column, f"may have a decimal {name} or a separator of thousands; save plain numbers"
                    )
        if text.str.contains(".", regex=False, na=False).any():
            commas = text[text.str.contains(",", regex=False, na=False)]
            self._check(commas, column, "has a comma, and other cells have a decimal point; use points throughout")
        return text

    def _check(self, faults: Any, column: int, cause: str) -> None:
        for line, cell in faults.head(1).items():
            raise InputError(f"{self.place}, {self.line} {line}, {self.label(column)}: {cell[:40]!r} {cause}")
