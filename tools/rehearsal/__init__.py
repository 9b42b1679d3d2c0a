"""Takes a project through its whole life in the sandbox, checks it, and reports."""
