"""The file formats. A new one is a module here with its `FORMAT`, and a line in `FORMATS`."""

from seedtui.readers.blobs import Blob
from seedtui.readers.formats import delimited, json_, key_value, parquet, xlsx, yaml_
from seedtui.readers.grid import Document, Grid

FORMATS = (
    parquet.FORMAT,
    xlsx.FORMAT,
    json_.FORMAT,
    yaml_.FORMAT,
    key_value.FORMAT,
    delimited.FORMAT,
)
"""Asked in this order, since files are often named for a format that they are not in."""

SUFFIXES = frozenset(suffix for format_ in FORMATS for suffix in format_.suffixes)


def parse(blob: Blob) -> Grid | Document:
    return next(format_ for format_ in FORMATS if format_.recognises(blob)).read(blob)
