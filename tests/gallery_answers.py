"""The gallery's cases with their `[expect]` tables and their answers, each computed once for all tests."""

import tomllib
from functools import cache

import pytest

import helmholtz


def each_case(*verbs, having=None):
    """Runs a test on the cases written for these verbs, or on all."""
    chosen = [case for case in helmholtz.cases() if not verbs or case.command.split()[0] in verbs]
    chosen = [case for case in chosen if not having or expected(case).get(having)]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case.name)


def expected(case):
    return tomllib.loads(case.path.read_text(encoding="utf-8"))["expect"]


def answered(case, command=None):
    """By the command that it was written for, unless another is named."""
    return _answered(case, *(command or case.command).split())


@cache
def _answered(case, verb, *flags):
    return getattr(helmholtz, verb)(case, **({"dissipative": True} if flags else {}))
