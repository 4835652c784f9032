"""`Result.proof`: the script is written from the exact record, and from the problem that it answers."""

from helmholtz.api.chaining import origin_of
from helmholtz.errors import Undecided
from helmholtz.results.result import Result
from helmholtz.views import pages
from helmholtz.views.proof import render


def proof(result: Result) -> str:
    if (origin := origin_of(result)) is None:
        raise Undecided("this result holds no equations to check its answer in")
    return pages.script(render(result._plain, origin), result.stopped)
