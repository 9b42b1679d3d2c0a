"""One module for each subcommand. Each defines `command`, and imports what is slow inside it."""
