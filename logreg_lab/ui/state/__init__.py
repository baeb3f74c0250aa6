"""The state of one user's session: the data, the settings and their URL, and the results derived from them."""
