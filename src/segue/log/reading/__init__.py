"""The toolkit of a format: its file, the reading that it reports to, and the values in its records."""

from segue.log.reading.formats import Format, Outcome, Reading
from segue.storage.tables import File

__all__ = ["File", "Format", "Outcome", "Reading"]
