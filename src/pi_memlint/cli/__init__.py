"""The command line: arguments, the terminal and the exit status."""
