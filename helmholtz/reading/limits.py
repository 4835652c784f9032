"""The stated limits on input. Each is far above real use, and is checked before the work that it bounds."""

from helmholtz.errors import InputError

FILE_LENGTH = 4_000_000  # characters
LENGTH = 2_000_000  # characters of mathematics in one problem; SymPy writes 600,000 for a pendulum of 20 links
NAME = 1000  # characters of one word or name, which is copied to each component of a vector
NODES = 1_000_000  # symbols and operations in one SymPy expression, or in a problem with its definitions put in
NESTING = 50  # brackets, functions and powers inside one another
PROGRAM_STEPS = 500_000  # operations in following a program, with all the lengths of its state that are tried
FUNCTION_NESTING = 8  # functions and roots alone
NUMBER_NESTING = 6  # the same in a pure number, such as sqrt(2 + sqrt(2))
EXPONENT = 1000  # a numerical exponent, or the product of those in a power of powers
INDEX = 200  # of a special function of a number: mpmath takes seconds over besselk(999, 999)
BOUND = 10**8  # in max and min: a + b + |a - b| loses as many digits in floating point as a bound has
DIGITS = 1000  # of a numerator or a denominator, typed or computed
ROOT_DIGITS = 100  # of a number under a root
DIMENSION = 4096  # coordinates, or quasi-velocities
LISTED_NODES = 200_000  # symbols and operations in the equations of a program
TRIED_LENGTH = 128  # of the state of a program that does not give its `dimension`: each length up to it is tried
ARRAY_ENTRIES = 65_536  # of one array in a program
DERIVATIVE_ORDER = 20
DERIVATIVE_NODES = 20_000  # symbols and operations that one `diff` may produce; all together may produce NODES
HYPERBOLIC_TERMS = 5000  # in the argument of a hyperbolic function, multiplied out over the complex numbers
PHASE_TERMS = 100  # the same for any function under a root of its power, as in sqrt(sin(z)^2)
DEGREE = 100  # of an ansatz
VALUE_NODES = 200  # symbols and operations in one entry of `values`, which is copied to each use
EXPANDED_NODES = 50_000  # symbols and operations built in putting arguments in and writing vectors out
GROWTH = 20  # more of them for each that was typed: a vector equation has three components, and each holds a length


class PastLimit(InputError):
    """A limit that the text passes however it is read, so that no other reading is tried."""
