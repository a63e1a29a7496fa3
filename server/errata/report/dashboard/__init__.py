"""The dashboard: one HTML page that answers "is my agent getting better?"."""
