"""Runs the rules, and turns their problems into findings."""
