"""Turn a `Table` and a `ColumnConfig` into a schema and a `Dataset`, or raise a question about the file."""
