"""Records: what they hold, their markdown form, and the folders that they live in."""
