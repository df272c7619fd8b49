"""Projects, stores and files as rules see them."""
