"""Finds corrections in past conversations and in new messages."""
