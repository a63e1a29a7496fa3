"""The team library: a mirror of many repositories' records, on an engine that the team already runs."""
