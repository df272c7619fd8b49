"""What notes say about the repository, and whether that is still so.

Each kind of claim is one subclass of `claim.Claim`; defining it is all that it takes.
`judging.check_in_history` holds the claims against the code.
"""

from pi_memlint.claims import files, names, references, values  # noqa: F401 - these define the kinds
