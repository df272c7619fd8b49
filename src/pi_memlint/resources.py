"""Where the installed package and its `rules/` folder are."""

import os

PACKAGE_DIR = os.path.dirname(os.path.abspath(__file__))

_IN_CHECKOUT = os.path.join(os.path.dirname(os.path.dirname(PACKAGE_DIR)), "rules")
_IN_WHEEL = os.path.join(PACKAGE_DIR, "rules")
# An editable install runs from the checkout, where `rules/` stands beside `src/`.
RULES_DIR = _IN_WHEEL if os.path.isdir(_IN_WHEEL) else _IN_CHECKOUT
