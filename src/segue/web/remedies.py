"""How the page and the HTTP API advise on each cause. Their reader may have no terminal on the server."""

from segue import errors
from segue.errors import Remedies

REMEDIES: Remedies = {
    # The home, which only someone at the server can mend.
    "starter": "Run `segue setup` for a full one.",
    "stale-build": "Run `segue build` to use it.",
    "not-built": "Whoever runs this Segue can run `segue build`.",
    "strategy-not-built": "Whoever runs this Segue can run `segue build --strategy {strategy}`.",
    "missing-strategy": "Whoever runs this Segue can install it.",
    "damaged-vocabulary": "Whoever runs this Segue should run `segue doctor`.",
    "damaged-domain": "Whoever runs this Segue should run `segue doctor`.",
    "damaged-build": "Whoever runs this Segue should run `segue doctor`.",
    # Requests.
    "no-taste": "Name a like, or add an export to your log.",
    # The log and its imports.
}


def worded(message: object) -> str:
    return errors.worded(message, REMEDIES)
