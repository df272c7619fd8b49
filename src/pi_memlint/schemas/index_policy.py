"""The settings that the profile gives the context index, and that the index repeats."""

from typing import Annotated, Literal

from pi_memlint.schemas.constraints import Integer, between

IndexWritePolicy = Literal["onboarding-record", "approved-workflow", "off"]
NodeLimit = Annotated[Integer, between(1, 500)]
EdgeLimit = Annotated[Integer, between(0, 1000)]
