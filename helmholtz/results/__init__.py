"""The typed, immutable records that users get. They hold checked claims and reasons, and no wording."""
