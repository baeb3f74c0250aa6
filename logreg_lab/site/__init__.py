"""The course as a static website: plain files that need no Python on the server. `builder.py` is the entry point."""
