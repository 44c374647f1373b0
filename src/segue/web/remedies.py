"""How the page and the HTTP API advise on each cause. Their reader may have no terminal on the server."""

from segue import errors
from segue.errors import Remedies

REMEDIES: Remedies = {
    # The home, which only someone at the server can mend.
    "starter": "Run `segue setup` for a full one, which would know nearly any title.",
    "stale-build": "Whoever runs this Segue can run `segue build` to use it.",
    "not-built": "Whoever runs this Segue can run `segue build`.",
    "strategy-not-built": "Whoever runs this Segue can run `segue build --strategy {strategy}`.",
    "damaged-vocabulary": "Whoever runs this Segue should run `segue doctor`.",
    "damaged-domain": "Whoever runs this Segue should run `segue doctor`.",
    "damaged-build": "Whoever runs this Segue should run `segue doctor`.",
    "damaged-builds": "Whoever runs this Segue should run `segue doctor`.",
    "damaged-manifest": "Whoever runs this Segue should run `segue doctor`.",
    "damaged-log": "Whoever runs this Segue should run `segue doctor`.",
    "traces-left": "The next change to the log removes it.",
    "unknown-import": "List the imports again.",
    "name-the-file": "Add the file again.",
    "store-down": "Its live store is down, so nothing was acknowledged. Send it again.",
    "no-earlier-build": "Choose one from the list of builds.",
    "unknown-user": "For the popular list instead, send fallback: true.",
    # Setup.
    "try-later": "Start setup again later: it carries on where it stopped.",
    "offline": "Start setup again once the server is online.",
    "forbidden": "Start setup again, with your own email address.",
    # The log and its imports.
    "empty-log": "Add an export, or name a like.",
    "nothing-shared": "They can mark a source of their log for friends.",
    "empty-context": "Widen it.",
    "radius-without-place": "Name one, such as Lisbon.",
    "nothing-matched": "Correct the names that have no match, or name a like.",
    "not-in-log": "List the doubtful matches again.",
    "not-saved": "One from an export goes when you mark it as seen.",
    "already-had": "Look for it among the log's matches.",
    "ambiguous-dates": "Say which in the import options, and add the file again.",
    "own-address": "If not, give yours in the import options.",
    "little-matched": "If it is one, add it again and say so in the import options.",
    "no-titles": "If it lists works, name their column in the import options.",
    "own-columns": "If that is wrong, name the columns or the scale in the import options.",
    "unknown-scale": "Give the top rating in the import options.",
    "which-rating": "Name the column of your ratings, or none, in the import options.",
    "shared-export": "Whoever runs this Segue can add it under their name, from a terminal.",
    "several-profiles": "Say which is yours.",
}


def worded(message: object) -> str:
    return errors.worded(message, REMEDIES)
