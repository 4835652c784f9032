"""One module for each verb. It runs in the worker process, under the time budget, and defines

    def run(problem: Problem, **arguments: Expr | None) -> Iterator[Result | SystemView | str]

The verb's row in `api/verbs.py` names the arguments, and the `Form` that the problem has been put in. The options and
the seed are in `problem.options`. A question poses, searches, calls `check`, and puts the claims into its record from
`results`. It reads no text and words nothing.

It yields ever better answers, of which the last wins: the worker may be killed at any moment, so each must be true
as it stands. A `Reason` is a line of progress. A `SystemView` is shown if no answer follows it. `asking` may run it
several times: on each side of an abs, and with the decimals moved.

What it raises:

    InputError   reaches the user as bad input
    Undecided    before any answer, gives the verdict `unknown` with that reason; after one, marks that incomplete
    the rest     is an internal error; the last answer is kept
"""
