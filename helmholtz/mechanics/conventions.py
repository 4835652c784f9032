"""What a name suggests, by the habits of those who write mechanics. Each pattern is for a whole name."""

import re

_FORCES, _INDEX = "tau|F|torque|force", r"(_\w+|[0-9]*|[a-z])"
FORCE = re.compile(f"({_FORCES}){_INDEX}")
INPUT = re.compile(f"({_FORCES}|u|Q){_INDEX}")  # typed as a constant. A u may be a voltage, or a duty cycle.
# Before (t) it is a function, and no factor.
SIGNAL = re.compile(r"(torque|force|thrust|voltage|current|([FTVMuvi]|tau)(in|ext|load|ref|cmd))(_\w+|\d*)")
SHORT_SIGNAL = re.compile(r"[FTVMPQaiuvxyz][a-z]")  # a quantity and a subscript, as a road's height zr
LOAD = re.compile(r"(?i:force|torque|thrust|load|input|tau|moment|weight)\w*")  # a word that labels no equation

SPEED = re.compile(r"(?:v|omega)(?:_?[xyz]|_?\d+)?")
CURRENT = re.compile(r"(?:[iIj]|(?i:cur(?:r|rent)?))(?:_?([A-Za-z]?\d*)|_(\w+))")  # its index is a group
MOMENTUM = re.compile(r"p(?:_\w+|[xyz]|\d+)?")
JOINED_MOMENTUM = re.compile(r"(p)([xyzr]|theta|th|phi|psi)")  # typeset as a word, px*x would read pxx

# The headings of tables are longer, as in joint1_torque.
FORCE_COLUMN = re.compile(r"(tau|F)(_\w+|\d*|[xyz])|(?i:(.*_)?(force|torque|effort|thrust)(_\w+|\d*))")
NO_POSITION = re.compile(r"(?i)(.*_)?((velocity|vel|speed|acceleration|accel)(_\w+|\d*)|seq|stamp)")
