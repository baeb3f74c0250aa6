"""The Evaluate page: a view for each of its three questions, and its download buttons."""
