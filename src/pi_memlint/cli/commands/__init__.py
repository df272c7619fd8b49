"""One module for each command, with `configure(parser)`, `execute(options)` and `EXAMPLES`."""
