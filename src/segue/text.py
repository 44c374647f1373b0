"""Parts of a text, and the wording that messages share."""

_QUOTED = 60  # characters


def before(text: str, mark: str) -> str:
    """The text up to the first mark, or all of it if there is none."""
    start, _, _ = text.partition(mark)
    return start


def after(text: str, mark: str) -> str:
    """The text that follows the first mark, or nothing if there is none."""
    _, _, rest = text.partition(mark)
    return rest


def after_last(text: str, mark: str) -> str:
    """The text that follows the last mark, or all of it if there is none."""
    _, _, end = text.rpartition(mark)
    return end


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def heading_key(heading: str) -> str:
    """`User ID`, `user_id` and `userId` are one name."""
    return "".join(filter(str.isalnum, heading.casefold())) or heading


def shown(cell: object) -> str:
    """A user's text as a message quotes it."""
    text = str(cell)
    return repr(text if len(text) <= _QUOTED else f"{text[: _QUOTED - 3]}...")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
