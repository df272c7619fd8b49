"""Memory as rules see it: a workspace of stores, their files, and the entries in those."""
