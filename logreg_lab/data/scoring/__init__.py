"""Read new cells with a saved schema. Other rows can withhold a cell's value, but never change it."""
