"""Finding credentials in notes."""
