from helmholtz.algebra.reasons import Doubt, Obstacle, Stuck, Suspicion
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
_OBSTACLES = {
    Obstacle.DERIVATIVE: "{at} is outside the functions that can be differentiated exactly",
    Obstacle.MOVING_WALL: "another variable moves a wall under {at}, which is not differentiated",
    Obstacle.SERIES: "{at} has no known Taylor series",
    Obstacle.SIGN: "the sign of {at} could not be determined",
    Obstacle.NEGATIVE: "a root or logarithm of {at} is needed where that is negative; choose a region with `assume`",
    Obstacle.ZERO: "an expression could not be told from zero: {at}",
    Obstacle.ZERO_ON_RELATIONS: "an expression in {at} could not be told from zero on the relations",
    Obstacle.CHECK: "a check is in doubt, as {at}",
    Obstacle.INTEGRABILITY: "the constraints may be integrable after all, since {at}",
    Obstacle.SPECIAL_VALUES: "special values of the unknowns in {at} cannot be found",
}
WORDS: Words = {Doubt: lambda doubt: _SUSPICIONS[doubt.suspicion], Stuck: lambda stuck: _OBSTACLES[stuck.obstacle]}
