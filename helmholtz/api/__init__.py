"""The public verbs, their results and the time budget."""

from helmholtz.api import verbs as verbs  # its rows fill `table.VERBS`
