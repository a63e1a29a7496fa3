"""Rules that a machine can judge: their format, what an action does, and the verdict."""
