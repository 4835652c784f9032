from flint import fmpq, fmpq_mpoly_ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from helmholtz.algebra.spelling import spelled

CONTEXT = fmpq_mpoly_ctx.get(("g", 3))
NUMBERS = st.builds(fmpq, st.integers(-12, 12), st.integers(1, 3))


@settings(derandomize=True, database=None, deadline=None)
@given(st.dictionaries(st.tuples(*[st.integers(0, 2)] * 3), NUMBERS, max_size=4))
def test_the_text_is_flints_own(terms):
    poly = CONTEXT.from_dict(terms)
    assert spelled(poly) == str(poly)
