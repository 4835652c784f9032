"""One module a verb. Each runs in the worker process, under the time budget, and defines

    def run(problem: Problem, **arguments) -> Iterator[Result | SystemView | str]

It yields ever better answers, of which the last wins: the worker may be killed at any moment, so each must be true
as it stands. A `str` is a line of progress. A `SystemView` is shown if no answer follows it.

The options, the seed and `cross_check` are in `problem.options`. The arguments are expressions:

    verify    lagrangian, dissipation (or None)
    analyze   lagrangian (or None: the problem's own), other (or None)
    compare   other, dissipation (or None), other_dissipation (or None); the first Lagrangian is the problem's

`algebra.budget.remaining()` gives the seconds left, less a margin for sending the answer.

What a job raises:

    InputError   reaches the user as bad input
    Undecided    before any answer, gives `Unknown` with the message as its reason; after one, marks that incomplete
    the rest     is an internal error; the last answer is kept

For the HTML report, a module may also define

    def plots(problem: Problem, result: Result) -> Iterator[Plot]

and raise `Undecided` or `InputError` from it to say why there is nothing to draw.
"""
