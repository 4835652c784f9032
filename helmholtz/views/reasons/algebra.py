from helmholtz.algebra.reasons import Doubt, Suspicion
from helmholtz.views.wording import Words

_SUSPICIONS = {
    Suspicion.EQUAL_VALUES: "{subjects} may equal another value of the same function",
    Suspicion.UNKNOWN_FUNCTION: "{subjects} is outside the functions whose relations are known",
    Suspicion.CLOSED_FORM: "{subjects} may have a closed form",
    Suspicion.SIDES: "{subjects} has a different value on each side",
    Suspicion.RATIONAL_ROOT: "{subjects} may be a rational function of the other roots, sines and cosines",
    Suspicion.RELATED_NUMBER: "the number {subjects} may be related to the other constants",
    Suspicion.RELATED_FUNCTIONS: "{subjects} satisfy a relation that was not resolved",
}
WORDS: Words = {Doubt: lambda doubt: _SUSPICIONS[doubt.suspicion]}
