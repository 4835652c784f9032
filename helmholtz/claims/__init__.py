"""Every answer is a claim on a region. `check` alone turns a `Claim` into something that a result will hold."""
