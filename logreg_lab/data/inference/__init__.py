"""Infer the schema of a training table. Scoring never imports this package."""
