"""How much of a user's file is read. Past any of these, it is refused before it fills memory or the disk."""

MAX_WHOLE = 1 << 30  # bytes of a file that has to be read at once
MAX_RECORD = 1 << 26  # characters of a line or a JSON record
MAX_CELL = 1 << 20  # bytes
MAX_DEPTH = 100  # of the nesting in a JSON table
MAX_MEMBERS = 500_000  # files in an archive
MAX_EXPANSION = 250  # real files expand 5 to 40 times, and a bomb about 1,000
HARMLESS = 1 << 25  # bytes to which any file may expand

BOMB = f"expands to over {MAX_EXPANSION} times its size, as a zip bomb does. If you trust it, unpack it."
LONG_RECORD = f"has a line or record longer than the limit of {MAX_RECORD >> 20} MB. Export it again."
