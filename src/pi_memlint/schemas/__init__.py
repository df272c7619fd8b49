"""Piagent's JSON documents: their syntax, their schemas, and where a fault stands."""
