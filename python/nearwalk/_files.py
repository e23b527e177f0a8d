"""Files in and out."""

from collections.abc import Sequence
from os import PathLike
from typing import Literal

from . import _arguments as check
from . import _native
from ._columns import ColumnLike
from ._dataset import Dataset
from ._parts import Parts, assemble


def read(
    path: str | PathLike[str],
    *,
    format: str | None = None,
    encoding: str | None = None,
    kind: Literal["cloud", "graph", "features"] | None = None,
    directed: bool | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    columns: str | Sequence[str] | None = None,
    crs: str | None = None,
    attributes: str | PathLike[str] | None = None,
    key: str | int | None = None,
) -> Dataset:
    """Read a file of any known format, a folder of scans as one cloud, or a scene's active layer.

    What was merged, guessed or left out goes to the logger `nearwalk`. A file that can be read in several ways is
    refused with the keyword that settles it.

    Args:
        format: The reader, whatever the extension.
        encoding: Of text, such as `windows-1252`.
        kind: What a table or an array holds, as the commands' `--as` says it.
        directed: Whether a graph's edges go one way, whatever the file declares.
        header: Whether the first row of a text table names its columns.
        separator: comma, semicolon, tab, space or bar, or the character itself.
        decimal: point or comma.
        columns: The roles of a table's columns from the left, as in `text,y,x,z`, or of a point's floats in a `.bin`.
        crs: A cloud's coordinate system, whatever its file says. `none` takes coordinates as bare numbers.
        attributes: A table of labels or other values to add, keyed by name or by row.
        key: The column of that table which names the rows. `none` takes them in order.
    """
    if key is not None and attributes is None:
        raise TypeError("key needs attributes")
    if not isinstance(columns, str | Sequence | None):
        raise TypeError(f"columns must be a list of roles, or one text with commas, but it is {columns!r}")
    words = dict(format=format, encoding=encoding, kind=kind, separator=separator, decimal=decimal, crs=crs)
    flags = dict(directed=directed, header=header)
    keywords = {
        **{name: check.text(name, value) for name, value in words.items()},
        **{name: None if value is None else check.flag(name, value) for name, value in flags.items()},
        "columns": columns.split(",") if isinstance(columns, str) else [str(role) for role in columns or ()],
        "attributes": None if attributes is None else check.path("attributes", attributes),
        "key": None if key is None else str(key),
    }
    return Dataset._of(_native.read(check.path("path", path), keywords))


def write(path: str | PathLike[str], data: object, **attributes: ColumnLike) -> None:
    """Write as much of some data as the format can hold, whole or not at all. The extension picks the format.

    `data` is a dataset, or whatever makes one. Each keyword adds an attribute to the file, and not to `data`; a graph's
    CSV then lists its nodes, and not its edges. What was left out goes to the logger `nearwalk`.
    """
    _native.write(check.path("path", path), assemble(data, Parts(attributes=dict(attributes))), bool(attributes))
