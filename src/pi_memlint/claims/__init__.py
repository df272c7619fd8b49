"""What notes say about the repository, and whether that is still so.

Each kind of claim is one subclass of `claim.Claim`; defining it is all that it takes.
`judging.check_in_history` holds the claims against the code.
"""

# These define the kinds.
from pi_memlint.claims import commands, files, lines, names, references, values, versions  # noqa: F401
