"""What a program cannot prove: the entries in doubt, in the order in which to read them."""
