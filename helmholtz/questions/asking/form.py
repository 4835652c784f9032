"""The form in which a question takes its problem. Free of SymPy, since the table of verbs holds one for each."""

from typing import Literal, NamedTuple


class Form(NamedTuple):
    """By default: equations of second order, into which those in state-space form are turned."""

    any_order: bool = False  # it takes derivatives past the second
    fields: bool = False  # `questions/fields` answers it for field equations, and for those of higher order
    speeds: bool = False  # equations may stay in generalised speeds
    # First-order equations: "eliminated" down to second order or refused; "either", where that fails; or "as typed".
    first_order: Literal["eliminated", "either", "as typed"] = "eliminated"
    in_coordinates: bool = False  # quasi-velocities are solved for
    on_the_lagrangian: bool = False  # it works with the given L itself, so the friction of its D is a known force
    in_momenta: bool = False  # momenta are variables
    own_momenta: bool = False  # a Hamiltonian stays in its momenta, unless it is quadratic in them
    extremals: bool = False  # a control problem stands for the equations of its states and costates
    paths: bool = False  # it heeds the option `paths`
    starts: bool = False  # its answer always starts from `initial`
    # With abs or sign: it is asked on "one" side, and for a verdict on the others too; or "at once", with sign(f) as a
    # generator; or for a "verdict first" on each, and at once when one has a closed form; or it goes its "own" way.
    sides: Literal["one", "at once", "verdict first", "own"] = "one"
    fits: bool = False  # its module has `with_fit`, for a no that may rest on rounding
