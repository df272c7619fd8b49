"""Changes memory: drafts a change in full, then writes it so that it can be undone."""
