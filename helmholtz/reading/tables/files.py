"""A table in a text file: its separator and its header are found in the first lines, and pandas reads the rest."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from helmholtz.errors import InputError
from helmholtz.reading.problem_file import read_text
from helmholtz.reading.tables.table import MISSING, UNIT, Heading, Table

MOST_BYTES = 2 << 30
FIRST_LINES = 400
SEPARATORS = "\t", ";", ",", "|", " "
_VALUE = re.compile(
    r"[-+−(]?(\d+[.,]?\d*|[.,]\d+)([eEdD][-+]?\d+)?[-)]?|\d[-\d/.]*[ T]?\d*:[\d:.,+Z-]+|\d{4}-\d\d-\d\d"
    r"|[-+−]?[1-9]\d{0,2}(([.\s]\d{3})+(,\d+)?|([,\s]\d{3})+(\.\d+)?)"
)
_WORD = re.compile(r'"[^"]*"|\S+(?: ?[(\[][^\d)\]][^)\]]*[)\]])?')  # with its unit


def read_table(path: Path, wanted: Collection[str]) -> Table:
    """`wanted` are names of columns, which tell the header among several lines of words."""
    text = _text(path)
    lines = text.split("\n", FIRST_LINES)[:FIRST_LINES]
    if max(map(len, lines)) > csv.field_size_limit():
        raise InputError(f"{path}: its lines are too long for a table, which has a row for each time")
    separator = max(SEPARATORS, key=lambda s: sum(_share_of_values(_cells(line, s)) for line in lines))
    rows = [_cells(line, separator) for line in lines]
    if not (data := [k for k, row in enumerate(rows) if _share_of_values(row)]):
        raise InputError(f"{path}: found no rows of numbers, with a time and a position, in its first lines")
    width = Counter(len(rows[k]) for k in data).most_common(1)[0][0]
    first = next(k for k in data if len(rows[k]) == width)
    header = _header(rows[:first], wanted, width)
    start, headings = (_top(rows, first), None) if header is None else _below(rows, header, first)
    if headings and len(headings) < width:
        raise InputError(
            f"{path}, line {first + 1}: {width} values stand under {len(headings)} names; "
            "with decimal commas, part the columns by semicolons"
        )
    width = max(width, len(headings or ()))
    body = _without_remarks(text.split("\n", start)[-1])
    decimals = _decimal_marks(body, separator)
    cells = _frame(path, body, separator, start, width, is_plain=decimals == "." or "." not in body)
    if separator == " ":
        cells = _aligned(cells, body, start)
    if headings and (words := cells.select_dtypes(exclude="number")).size:  # the header again, in joined files
        k = words.columns[0]
        cells = cells[words[k].astype("string").str.strip().ne(headings[k].typed).fillna(True)]
    return Table(str(path), cells, headings, decimals=decimals)


def _text(path: Path) -> str:
    if os.path.isfile(path) and path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: the file is larger than the limit of {MOST_BYTES >> 30} GB")
    text = read_text(path, MOST_BYTES, 'in a spreadsheet, save it as "CSV UTF-8"')
    if (place := text.find("\0")) >= 0:  # pandas would end a number there
        raise InputError(f"{path}, line {text.count(chr(10), 0, place) + 1}: a zero byte has no place in UTF-8 text")
    return text


def _cells(line: str, separator: str) -> list[str]:
    """Without the empty ones at the end."""
    if separator == " ":
        return [word.strip('"') for word in _WORD.findall(line)]
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _share_of_values(cells: Sequence[str]) -> float:
    """Zero unless it is a row of data."""
    values = sum(bool(_VALUE.fullmatch(cell)) for cell in cells)
    is_remark = bool(cells) and cells[0].startswith(("#", "%"))
    return values / sum(cell.lower() not in MISSING for cell in cells) if values > 1 and not is_remark else 0


def _is_units(row: Sequence[str]) -> bool:
    cells = [cell for cell in row if cell]
    return 2 * sum(bool(UNIT.fullmatch(cell) or cell[0] in "([") or cell == "unit" for cell in cells) >= len(cells)


def _header(rows: list[list[str]], wanted: Collection[str], width: int) -> int | None:
    """The line with most of the wanted names; or else the last line of words that has a cell for each column."""
    for row in rows:
        if row and row[0].startswith(("#", "%")):
            row[:1] = filter(None, [row[0].lstrip("#% ")])
    names = {Heading.of(name).name.casefold() for name in wanted if not name.isdigit()}
    worded = [k for k, row in enumerate(rows) if len(row) > 1 and not any(map(_VALUE.fullmatch, row[:1] + row[-1:]))]
    hits = {k: len(names & {Heading.of(cell).name.casefold() for cell in rows[k]}) for k in worded}
    fitting = [k for k in worded if hits[k] or len(rows[k]) >= width] or [k for k in worded if k == len(rows) - 1]
    return max(fitting, key=lambda k: (hits[k], len(rows[k]) == width, not _is_units(rows[k]), k), default=None)


def _below(rows: Sequence[Sequence[str]], header: int, first: int) -> tuple[int, list[Heading]]:
    """Where the data start, and the headings with the units from a line of their own."""
    start = next(k for k in range(header + 1, first + 1) if any(map(_VALUE.fullmatch, rows[k])))
    units = next((row for row in rows[header + 1 : start] if row and _is_units(row)), [])
    return start, [Heading.of(name, "".join(units[k : k + 1])) for k, name in enumerate(rows[header])]


def _top(rows: Sequence[Sequence[str]], first: int) -> int:
    """Without a header, the data start with the rows that lack a value, above the first whole one."""
    while first and any(map(_VALUE.fullmatch, rows[first - 1][:1])):
        if not all(_VALUE.fullmatch(cell) or cell.lower() in MISSING for cell in rows[first - 1]):
            break
        first -= 1
    return first


def _without_remarks(body: str) -> str:
    """They become empty lines, so that each row keeps the number of its line. #REF! and #### are cells."""
    if not any(mark in body for mark in ("#", "%", "```")):
        return body
    return re.sub(r"(?m)^(#(?![A-Z/]+[!?0]|N/A|#+[,;\t|])|%|```).*|(?<= )# [^,;\t|\n]*$", "", body)


def _decimal_marks(body: str, separator: str) -> str:
    """Those of point and comma that stand somewhere as no separator of thousands could."""
    shown = r"M(?:(?<=\D0M)\d|(?<=\d{4}M)\d|(?<=\dM)(?:\d\d?(?![\d.])|\d{4}|\d+[eE]))"
    commas = " " + " ".join(re.findall(r'"[-+\d.,eE]+"', body)) if separator == "," else " " + body
    texts = {".": " " + body, ",": commas}
    return "".join(mark for mark, text in texts.items() if re.search(shown.replace("M", re.escape(mark)), text))


def _aligned(cells: pd.DataFrame, body: str, start: int) -> pd.DataFrame:
    """Between spaces nothing tells which value is missing, so a row that lacks one keeps only its first."""
    counts = cells.notna().sum(axis=1)
    if len(lacking := cells.index[counts < len(cells.columns)]):  # NaN takes a place too
        lines = body.split("\n")
        counts[lacking] = [len(_cells(lines[k - start - 1], " ")) for k in lacking]
        numeric = cells.loc[counts == counts.max()].head(50).map(lambda x: bool(_VALUE.fullmatch(str(x)))).any()
        is_short = counts <= max(numeric.index[numeric], default=0)  # a note at the end may well be absent
        cells = cells.copy()
        for k in cells.columns[1:]:
            cells[k] = cells[k].mask(is_short)
    return cells


def _frame(path: Path, body: str, separator: str, start: int, width: int, is_plain: bool) -> pd.DataFrame:
    """Unless the numbers are plain, the cells stay text: 1.250 may be over a thousand."""
    spare = max(width + 1, *(line.count(separator) + 1 for line in body.split("\n", 20)[:20] if separator != " "), 0)
    try:
        cells = pd.read_csv(
            io.StringIO("\n" + body),
            sep=r"\s+" if separator == " " else separator,
            names=range(spare),
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            dtype=None if is_plain else "string",
        )
    except pd.errors.ParserError as error:
        found = re.search(r"line (\d+), saw", str(error))
        cause = f", line {int(found[1]) + start - 1}: more values than columns" if found else ": a quote is not closed"
        raise InputError(f"{path}{cause}") from None
    cells.index += start
    for line in cells.index[cells.iloc[:, width:].notna().any(axis=1)][:1]:
        raise InputError(f"{path}, line {line}: more values than columns")
    return cells.iloc[:, :width].dropna(how="all")
