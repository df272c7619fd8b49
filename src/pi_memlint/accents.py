"""Patterns for words whose accents may be saved composed or decomposed."""

import unicodedata


def both_forms(words: str) -> list[str]:
    """Each of the `|`-separated words, with its accents composed and decomposed."""
    forms = (unicodedata.normalize(form, words) for form in ("NFC", "NFD"))
    return list(dict.fromkeys(word for form in forms for word in form.split("|")))


def any_form(words: str) -> str:
    """A pattern for all their spellings."""
    return f"(?:{'|'.join(both_forms(words))})"
