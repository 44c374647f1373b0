"""What a person says about their exports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from segue.errors import SegueError

FOR_SOME_FORMATS = ("profiles", "addresses", "kind", "columns", "scale")


@dataclass(frozen=True, kw_only=True)
class Options:
    """What an export cannot say for itself."""

    profiles: Sequence[str] = ()  # whose viewing to take from a shared account, or "all"
    addresses: Sequence[str] = ()  # the person's own, for mail
    kind: str = ""  # of the titles in a list or an own sheet
    columns: Mapping[str, str] = field(default_factory=dict)  # an own sheet's heading for `title` and so on
    scale: float | None = None  # the top rating in an own sheet
    force: bool = False  # add a list or an own sheet even if little of it is known
    day_first: bool | None = None  # for dates such as 01/02/2024, where nothing in the file settles it
    encoding: str | None = None  # of its text, if the guess is wrong
    since: str | None = None  # as in a context
    until: str | None = None


class ProfileChoiceError(SegueError):
    """An export holds several people's history. Add it again with `Options(profiles=...)`."""

    def __init__(self, file: str, choices: Sequence[str]) -> None:
        self.choices = list(choices)
        problem = f"holds the profiles {', '.join(choices)}."
        super().__init__(
            f"{file} {problem}", "several-profiles", problem=f"it {problem}", choices=self.choices
        )
