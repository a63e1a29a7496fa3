"""What the records and the journal add up to."""
