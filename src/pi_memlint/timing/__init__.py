"""Dates and lifetimes as people write them."""
