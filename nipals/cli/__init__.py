"""The `nipals` command: one module for each subcommand."""
