"""Background computation for the pages.

A page never calls a slow function directly. It asks `PageTasks` for the result, which comes from the session's
`TaskCache` or else from the `TaskExecutor` that all sessions share. A user's action can therefore interrupt the page
at once, and the next rerun picks up the same task where it is.
"""
