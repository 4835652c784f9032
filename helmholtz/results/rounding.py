"""What an answer says of its decimals."""

from decimal import Decimal

from sympy import Expr, Rational, Symbol

from helmholtz.reason import Reason


class Decimals(Reason):
    """The first few that may have been rounded."""

    typed: tuple[Decimal, ...]
    are_fitted: bool = False  # the equations were fitted to them


class ReadAsFractions(Reason):
    pairs: tuple[tuple[Decimal, Rational], ...]


class TakenAsExact(Reason):
    decimals: Decimals


class DoubtfulNo(Reason):
    """It is the answer for the decimals as typed."""

    decimals: Decimals
    has_repair: bool = False  # `repair` takes these equations


class OnlyRounding(Reason):
    """The no for the decimals as typed becomes a yes when their last digits are repaired."""

    decimals: Decimals


class DoubtfulResiduals(Reason):
    """What a candidate leaves in the equations of these coordinates."""

    decimals: Decimals
    residuals: tuple[Reason, ...]
    has_repair: bool


class Residual(Reason):
    coordinate: Symbol
    value: Expr


class DoubtfulCount(Reason):
    """There may be more for the numbers that were meant."""

    decimals: Decimals


class Withheld(Reason):
    """These fields of an answer, beside its verdict."""

    fields: tuple[str, ...]
    decimals: Decimals


class Testing(Reason):
    """Progress."""
