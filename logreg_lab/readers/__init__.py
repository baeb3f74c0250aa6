"""Read a file's bytes into a `Table` of text cells, with the metadata that the file declares."""
