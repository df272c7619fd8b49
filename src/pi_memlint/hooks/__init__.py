"""Installs the commit and push hooks, beside whatever a repository has."""
