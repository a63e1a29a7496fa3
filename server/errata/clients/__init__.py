"""The programs that run an agent: their events, replies, settings and transcripts."""
