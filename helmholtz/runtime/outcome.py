"""How a request ended, and its best answer in each view."""

from typing import Any

from helmholtz.errors import Undecided
from helmholtz.results.status import Status
from helmholtz.runtime.protocol import Rendered, View
from helmholtz.views import pages


class Outcome:
    def __init__(self) -> None:
        self.answer: Rendered | None = None
        self.finished = False  # the question gave its last answer; only figures can be missing
        self.figures = ""
        self.cause = ""  # why the exchange ended early
        self.refusal = ""
        self.traceback = ""  # of an internal error
        self.interrupted = False

    def stop(self, cause: str) -> None:
        self.cause = self.cause or cause

    @property
    def answered(self) -> bool:
        return self.answer is not None and not self.answer.placeholder

    @property
    def stopped(self) -> str:
        """Why the answer is incomplete, if it is."""
        return ("" if self.finished else self.cause) or (self.answer.stopped if self.answer else "")

    @property
    def status(self) -> int:
        if self.refusal:
            return Status.BAD_INPUT
        if self.interrupted:
            return Status.INTERRUPTED
        if self.traceback:
            return Status.INTERNAL_ERROR
        return Status.UNKNOWN if self.answer is None or (self.answer.is_list and self.stopped) else self.answer.status

    def _view(self, view: View, default: Any) -> Any:
        return self.answer.views[view] if self.answer else default

    def json(self) -> dict[str, Any]:
        system: dict[str, Any] = {"coordinates": [], "accelerations": {}, "constraints": {}, "parameters": []}
        nothing = {"system": system, "assumptions": [], "warnings": [], "verdict": "unknown", "lagrangians": []}
        data = self._view("json", nothing)
        if self.stopped:
            data = data | {"complete": False, "stopped": self.stopped}
        return data if self.answered else data | {"reason": self.stopped}

    def text(self) -> str:
        return pages.text(self._view("text", "Verdict: unknown"), self.stopped)

    def latex(self) -> str:
        return pages.latex(self._view("latex", "Verdict: unknown"), self.stopped)

    def code(self, language: View) -> str:
        return pages.code(self._view(language, ""), self.stopped, language)

    def proof(self) -> str:
        """Raises `Undecided` if there is no script, and says why."""
        script, why = self._view("proof", None) or ("", "there is no answer to check")
        if not script:
            raise Undecided(why)
        return pages.script(script, self.stopped)

    def html(self, verb: str) -> str:
        body = self._view("html", "<h2>Verdict: unknown</h2>") + self.figures
        if self.finished and self.cause:
            body += pages.html_remark(f"Plots are missing: {self.cause}.")
        return pages.html(body, self.stopped, f"helmholtz {verb}", self.answer.title if self.answer else "")
