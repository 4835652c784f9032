"""Whether a free system has a multiplier, and how many, from its hierarchy and its jets at random points."""
