"""Reads one Markdown file into entries, fields and references: pure functions of its text."""
