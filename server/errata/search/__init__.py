"""Finding records: the catalog of files, the encoders, the index and the ranking."""
