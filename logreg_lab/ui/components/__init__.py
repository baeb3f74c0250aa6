"""The controls, messages and other elements that several pages use."""
