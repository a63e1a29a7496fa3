"""Parses shell commands. Nothing here runs one."""
