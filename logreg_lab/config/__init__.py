"""The declaration of settings.

Each stage of the pipeline declares its settings once. Widgets, URL parameters, CLI flags and the keys of the
parameters file are all derived from those declarations.
"""
