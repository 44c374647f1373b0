"""What the readers of exports share: finding files, splitting them into records, and reading values."""

from segue.log.reading.files import File
from segue.log.reading.formats import Format, JointFormat, Options, Outcome, ProfileChoiceError, Reading

__all__ = ["File", "Format", "JointFormat", "Options", "Outcome", "ProfileChoiceError", "Reading"]
