"""The command."""

OTHER_COMMANDS = {  # beside the verbs, with their summaries
    "batch": "one of the above over many problems",
    "cases": "list the worked problems, or print one",
}
