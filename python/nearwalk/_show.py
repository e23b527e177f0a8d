"""Opens the explorer in a process of its own, and talks to it."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._arguments import Indices, Names
from ._channel import Channel, WindowClosedError
from ._columns import ColumnLike, columns
from ._dataset import Dataset, no_attribute
from ._edges import rows_called
from ._homes import on_host
from ._parts import Parts, assemble, is_array

# With this interpreter's path, it finds the same package.
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from nearwalk._window_process import main; main()"
#: The keywords of `show` that are parts of a dataset, and no attributes.
_PARTS = ("pos", "features", "names", "edge_index", "edge_weight", "num_nodes", "directed", "faces")


class Picture(bytes):
    """A PNG, which a notebook shows."""

    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        width, height = (int.from_bytes(self[start : start + 4], "big") for start in (16, 20))
        return f"Picture({width} × {height} PNG)"


class Layer:
    """One layer of a window, as it is at the moment of each call."""

    def __init__(self, channel: Channel, key: Callable[[], tuple[int, str]], name: str) -> None:
        self._channel, self._key, self.name = channel, key, name

    @property
    def selection(self) -> Indices:
        """The selected rows in ascending order, or else the one that was clicked.

        Set it to indices, a mask or the rows' names, or to `None` for no rows.
        """
        rows: Indices = self._ask("selection")
        return rows

    @selection.setter
    def selection(self, rows: ArrayLike | None) -> None:
        given: Any = [] if rows is None else list(rows) if isinstance(rows, set | frozenset) else on_host(rows)
        if np.asarray(given).dtype.kind in "UOT":
            if (names := self._names()) is None:
                raise TypeError("selection must be indices or a mask, since the rows have no names")
            known = {name: row for row, name in enumerate(names)}
            given = rows_called("selection", [given] if isinstance(given, str) else given, known)
        self._ask("select", np.unique(check.selection("selection", np.atleast_1d(given), self._ask("len"))))

    @property
    def attributes(self) -> "LayerAttributes":
        """Its columns, with the labels that were edited and the results of tools."""
        return LayerAttributes(self)

    @property
    def dataset(self) -> Dataset:
        """A copy of all of it, as the window would export it: a layout or a projection is its positions."""
        return Dataset._of(_native.Dataset.unpack(self._ask("dataset")))

    def add(self, data: object = None, /, *, name: str = "arrays", **keywords: Any) -> "Layer":
        """Adds a new layer, of whatever `show` takes, and returns that.

        With only attributes, as in `add(score=values)`, it gives this layer those in place of any of their names, and
        colours it by one. Either can be undone in the window.
        """
        if data is not None or any(part in keywords for part in _PARTS):
            key = self._channel.ask("open", str(name), _packed(data, keywords))
            return Layer(self._channel, lambda: key, str(name))
        if not keywords:
            raise TypeError("add needs data for a new layer, or attributes as keywords")
        self._set(keywords)
        return self

    def __repr__(self) -> str:
        return f"Layer({self.name!r})"

    def _set(self, attributes: Mapping[str, ColumnLike]) -> None:
        self._ask("set_attributes", columns(attributes, self._ask("len"), self._names))

    def _names(self) -> Names | None:
        names: Names | None = self._ask("names")
        return names

    def _ask(self, request: str, *arguments: object) -> Any:
        self._channel.check_owner()
        return self._channel.ask(request, self._key(), *arguments)


class LayerAttributes(Mapping[str, NDArray[Any]]):
    """Each column is fetched when it is asked for, as a read-only copy. Assign to a name to change the window's."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer

    def __getitem__(self, name: str) -> NDArray[Any]:
        values: NDArray[Any] | None = self._layer._ask("attribute", str(name))
        if values is None:
            raise no_attribute(name, self)
        values.flags.writeable = False
        return values

    def __setitem__(self, name: str, value: ColumnLike) -> None:
        self._layer._set({name: value})

    def __iter__(self) -> Iterator[str]:
        yield from self._layer._ask("attribute_names")

    def __len__(self) -> int:
        return len(self._layer._ask("attribute_names"))

    def __repr__(self) -> str:
        return f"Attributes({list(self)})"


class Window(Layer, subprocess.Popen[bytes]):
    """The explorer's process, and its first layer. Once it has closed, each request raises `WindowClosedError`.

    `wait()` waits for its user to close it, as does the end of a `with` block, so that no work is lost.
    """

    def __init__(self, name: str, packed: bytes) -> None:
        # In its own session, a Ctrl-C that is meant for the interpreter does not close it.
        command = [sys.executable, "-c", _PROGRAM, *map(str, sys.path)]
        subprocess.Popen.__init__(self, command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        assert self.stdin is not None and self.stdout is not None
        channel = Channel(self.stdin, self.stdout)
        # The pipes are the channel's alone.
        self.stdin = self.stdout = None
        try:
            opening = channel.start("open", name, packed)
            if opening.done():
                opening.result()
        except BaseException:
            self.kill()
            self.wait()
            raise
        Layer.__init__(self, channel, opening.result, name)

    @property
    def layers(self) -> list[Layer]:
        """All of them, with those that were opened or made in the window."""
        self._channel.check_owner()

        def layer(key: tuple[int, str]) -> Layer:
            return Layer(self._channel, lambda: key, key[1])

        return [layer(key) for key in self._channel.ask("layers")]

    def screenshot(self, path: str | PathLike[str] | None = None, *, size: tuple[int, int] | None = None) -> Picture:
        """The view with its legend, as a PNG. It waits up to ten seconds for a layout to come to rest.

        Args:
            path: A `.png` to write it to as well.
            size: Its width and height in pixels. By default, those of the view.
        """
        file = None if path is None else Path(check.path("path", path))
        if file is not None and file.suffix.lower() != ".png":
            raise ValueError(f"path must end in .png, but it is {str(file)!r}")
        if size is not None and np.shape(size) != (2,):
            raise ValueError(f"size must be a width and a height, but it is {size!r}")
        sides = None if size is None else [check.whole("size", side) for side in size]
        picture = Picture(self._channel.ask("picture", sides))
        if file is not None:
            file.write_bytes(picture)
        return picture

    def close(self) -> None:
        """Closes the window, if it is open, and waits for that. It does not ask about unsaved work."""
        with suppress(WindowClosedError):
            self._channel.ask("close")
        self.wait()
        self._channel.close()

    def __repr__(self) -> str:
        return f"Window({self.name!r}, {'open' if self.poll() is None else 'closed'})"

    def _repr_png_(self) -> bytes | None:
        with suppress(WindowClosedError):
            return bytes(self.screenshot())
        return None


def show(
    data: object = None,
    /,
    *,
    pos: object = None,
    features: object = None,
    names: object = None,
    edge_index: object = None,
    edge_weight: ArrayLike | str | None = None,
    num_nodes: int | None = None,
    directed: bool | None = None,
    faces: ArrayLike | None = None,
    name: str = "arrays",
    **attributes: ColumnLike | None,
) -> Window:
    """Opens the explorer on a copy of some data, and returns its handle at once.

    `data` and the keywords are those of `Dataset`, with `pos` for the positions. Without those, features are projected
    and a graph is laid out. Every further keyword is an attribute, such as `batch`. `name` is the layer's. The window
    outlives the interpreter.
    """
    parts = dict(zip(_PARTS, (pos, features, names, edge_index, edge_weight, num_nodes, directed, faces), strict=True))
    packed = _packed(data, parts | attributes)
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"))):
        raise RuntimeError("the explorer needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set")
    return Window(str(name), packed)


def _packed(data: object, keywords: dict[str, Any]) -> bytes:
    given = {keyword: value for keyword, value in keywords.items() if value is not None}
    if isinstance(data, str | PathLike):
        raise TypeError("data must be in memory. For a file, give nearwalk.read(path)")
    if data is not None and is_array(data):
        # An array is positions, so that points with a fourth column are not taken for features.
        if "pos" in given:
            raise TypeError("data is the positions, so pos cannot be given too")
        data, given["pos"] = None, data
    parts = {part: given.pop(part) for part in _PARTS if part in given}
    dataset = assemble(data, Parts(parts.pop("pos", None), **parts, attributes=given), "pos")
    if len(dataset) == 0:
        raise ValueError("there are no rows to show")
    return dataset.pack()
