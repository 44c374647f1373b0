"""Results and reports as data frames, and as tables in a notebook."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from segue.errors import SegueError

if TYPE_CHECKING:
    import polars as pl

_SHOWN_ROWS = 50
_SHOWN_CHARACTERS = 200


class Tabular(ABC):
    @abstractmethod
    def to_frame(self) -> "pl.DataFrame":
        """As a Polars data frame."""

    def to_pandas(self) -> Any:
        """As a pandas data frame."""
        try:
            import pandas
        except ImportError:
            raise SegueError("This needs pandas. Run: pip install pandas") from None
        return pandas.DataFrame(self.to_frame().to_dict(as_series=False))  # Polars' own way needs PyArrow

    def _repr_html_(self) -> str:
        import polars as pl

        with pl.Config(
            tbl_rows=_SHOWN_ROWS, fmt_str_lengths=_SHOWN_CHARACTERS, tbl_hide_column_data_types=True
        ):
            return self.to_frame()._repr_html_()
