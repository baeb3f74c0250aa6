"""Statistical analysis of the exact fit: inference, feature effects, cross-validation and model comparison."""
