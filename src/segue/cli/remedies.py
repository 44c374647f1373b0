"""How the command line advises on each cause.

These hold for every command. A command's module words the causes that its own options mend, in its
`REMEDIES`.
"""

from segue import errors
from segue.errors import Remedies

COMMON: Remedies = {
    "nothing-to-build": "Run `segue setup`, or `segue domain add`.",
    "not-built": "Run `segue build`.",
    "strategy-not-built": "Run `segue build --strategy {strategy}`.",
    "stale-build": "Run `segue build` to use it.",
    "starter": "Run `segue setup` for a full one, which would know nearly any title.",
    "encoding": "If that is wrong, name the encoding with --encoding.",
    "no-vocabulary": "Run `segue setup` or `segue vocab import`.",
    "damaged-vocabulary": "Import the vocabulary again, then run `segue build`.",
    "damaged-domain": "Add that domain again with `segue domain add`, then run `segue build`.",
    "no-encoder": "Run `segue encoder add`, then `segue build`.",
    "damaged-builds": "Remove that build with `segue builds remove ID`.",
    "damaged-build": "Run `segue build` to make it again.",
    "damaged-log": "Run `segue doctor --repair`, to set it aside and restore its last good copy, if any.",
    "unmoved-store": "Move it with `segue domain store URL`.",
    "store-down": "`segue domain store` shows which one this home uses.",
    "damaged-corrections": "Run `segue doctor --repair`, to set it aside and restore its copy.",
    "damaged-manifest": "Nothing is lost: run `segue doctor --repair`.",
}

current: Remedies = {}  # those of the command that is running


def worded(message: object) -> str:
    return errors.worded(message, {**COMMON, **current})
