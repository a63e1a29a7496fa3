"""Edits a client's settings files, to add the server and its hooks or to take them out."""
