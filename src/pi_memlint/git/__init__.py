"""Starts git and parses its output. Other layers give it commands through `Repository.run`."""
