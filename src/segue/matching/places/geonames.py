"""The extract of GeoNames (CC BY 4.0) that `scripts/places.py` makes, laid out as the gazetteer's arrays."""

import json
import lzma
from importlib.resources import files

import numpy as np
import polars as pl

from segue.storage import PartWriter, Strings
from segue.vocabulary import NameIndex

EXTRACT = "geonames.json.xz"
UNITS_PER_DEGREE = 1000  # the extract gives each coordinate in these, as a step from the town before


def write_places(part: PartWriter) -> None:
    """Store towns from south to north, and the areas (a country, or one of its regions) that they lie in."""
    extract = json.loads(lzma.decompress((files(__package__) / EXTRACT).read_bytes()))
    towns = pl.DataFrame(extract["towns"]).with_columns(
        pl.col("latitude", "longitude").cum_sum() / UNITS_PER_DEGREE, pl.col("names").str.split("|")
    )
    towns = towns.sort("latitude", maintain_order=True)
    zones, zone_of = np.unique(towns["time_zone"].to_list(), return_inverse=True)
    part.meta = {"areas": extract["areas"], "time_zones": zones.tolist()}
    names = towns.with_row_index("town").explode("names")
    index = NameIndex.of(names["names"])
    part.add(NameIndex(index.keys, names["town"].to_numpy()[index.numbers]).save("index"))
    part.add(Strings.of(towns["names"].list.first()).save("names"))
    part.add({name: towns[name].to_numpy() for name in ("latitude", "longitude", "population", "area")})
    part.add({"time_zone": zone_of.astype(np.int16)})
