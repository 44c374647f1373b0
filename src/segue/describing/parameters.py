"""What describing takes from the settings of `Bridge`, which explains each."""

from typing import NamedTuple


class Parameters(NamedTuple):
    dimensions: int
    latent: int
    guess: float
    direct: float
    few: float
    close: float
    alike: float
    same: float

    @classmethod
    def of(cls, settings: object) -> "Parameters":
        return cls(*(getattr(settings, name) for name in cls._fields))
