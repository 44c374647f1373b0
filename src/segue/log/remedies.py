"""What the log's messages advise, in the words of the command line and in those of the page and its API."""

from typing import NamedTuple


class Remedy(NamedTuple):
    command: str
    page: str

    def __str__(self) -> str:
        return self.command


DATE_ORDER = Remedy(
    "Add --day-first or --month-first.", "Say which in the import options, and add the file again."
)
OWN_ADDRESS = Remedy("If not, use --me ADDRESS.", "If not, give yours in the import options.")
LIST_KIND = Remedy(
    "For a list of titles, say what they are with --kind.",
    "For a list of titles, say what they are in the import options.",
)
OTHER_LOG = Remedy(
    "Add `--log NAME`.", "Whoever runs this Segue can add it under their name, from a terminal."
)
PROFILE = Remedy(
    "Say which is yours with `--profile NAME`, or take them all with `--profile all`.", "Say which is yours."
)
FILL = Remedy("Fill it with `segue log add`, or name a like with --like.", "Add an export, or name a like.")
SHARE = Remedy(
    "Add their export with `segue log add FILE --log NAME`, "
    "or share a source with `segue log share SOURCE friends --log NAME`.",
    "They can mark a source of their log for friends.",
)
WIDEN = Remedy("Widen it, or see `segue log contexts`.", "Widen it.")
PLACE = Remedy("Add one, as in `--near Lisbon`.", "Name one, such as Lisbon.")
REVIEW = Remedy(
    "See `segue log doubtful --unmatched`, or run `segue setup` for a fuller catalogue.",
    "Correct the names that have no match, or name a like.",
)
FIND_NAME = Remedy("Look for it with `segue log matches TEXT`.", "List the doubtful matches again.")

_ALL = [value for value in list(globals().values()) if isinstance(value, Remedy)]


def for_page(message: str) -> str:
    """The message as it should reach someone who has no terminal."""
    for remedy in _ALL:
        message = message.replace(remedy.command, remedy.page)
    return message
