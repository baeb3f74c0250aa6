"""The files and code made from a model: the parameters file, predictions, CSV downloads and generated code."""
