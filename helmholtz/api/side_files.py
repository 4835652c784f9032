"""The files that a call writes beside its answer: a report, and a proof."""

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple, Self

from helmholtz.errors import InputError, Undecided
from helmholtz.runtime.files import check_writable, write_whole
from helmholtz.runtime.outcome import Outcome
from helmholtz.runtime.protocol import View

Place = str | os.PathLike[str]


class SideFiles(NamedTuple):
    paths: Mapping[View, Place]
    overwrite: bool

    @classmethod
    def checked(cls, report: Place | None, proof: Place | None, overwrite: bool, spelled: Callable[[str], str]) -> Self:
        asked: dict[View, Place | None] = {"html": report, "proof": proof}
        paths = {view: path for view, path in asked.items() if path is not None}
        if overwrite and not paths:
            raise InputError(f"{spelled('overwrite')} goes with {spelled('report')} or {spelled('proof')}")
        for path in paths.values():
            check_writable(path, overwrite)
        if len(set(map(os.path.realpath, paths.values()))) < len(paths):
            raise InputError(f"{spelled('report')} and {spelled('proof')} name the same file")
        return cls(paths, overwrite)

    def write(self, outcome: Outcome, verb: str) -> None:
        """Raises `Undecided` if a proof was asked for, and there is none."""
        if (report := self.paths.get("html")) is not None:
            write_whole(report, outcome.html(verb), self.overwrite)
        if (proof := self.paths.get("proof")) is not None:
            try:
                script = outcome.proof()
            except Undecided as why:
                state = "left as it was" if os.path.exists(proof) else "not written"
                raise Undecided(f"{os.fspath(proof)} is {state}: {why}") from None
            write_whole(proof, script, self.overwrite)
