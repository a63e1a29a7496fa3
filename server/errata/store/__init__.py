"""Where records lie, and how they are loaded, watched and written."""
