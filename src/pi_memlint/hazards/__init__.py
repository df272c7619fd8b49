"""Unsafe text other than secrets. A detector's `find` gives sorted `(start, end, kind)` spans."""
