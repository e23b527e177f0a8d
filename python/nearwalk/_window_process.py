"""The window's own process. Its main thread runs the window, and another answers the process that started it."""

import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NoReturn

from . import _native
from ._channel import ANSWERED, CLOSED, FAILED, send

#: How long a last word may take. Nobody may be reading the pipe.
FAREWELL_SECONDS = 1


def main() -> NoReturn:
    requests, answers = _take_pipes()
    window, turn = _native.Window(), threading.Lock()

    def say(status: int, value: object) -> None:
        with turn:
            send(answers, (status, value))

    threading.Thread(target=_serve, args=(window, requests, say), daemon=True).start()
    status, reason = 0, "the window has closed"
    try:
        window.run()
    except RuntimeError as error:
        status, reason = 1, f"the window failed: {error}"
        with suppress(OSError):
            print(f"error: {error}", file=sys.stderr, flush=True)

    def say_farewell() -> None:
        with suppress(OSError):
            say(CLOSED, reason)

    farewell = threading.Thread(target=say_farewell, daemon=True)
    farewell.start()
    farewell.join(FAREWELL_SECONDS)
    # The other thread may be in the middle of a picture, which a tidy exit would pull the driver from under.
    os._exit(status)


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Moves them out of the way of drivers that print, and of programs that the window starts."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return requests, answers


def _serve(window: _native.Window, requests: IO[bytes], say: Callable[[int, object], None]) -> None:
    """Ends when either side has gone. The window stays open without the other."""
    handlers: dict[str, Callable[..., Any]] = {
        "open": lambda name, packed: window.open(name, _native.Dataset.unpack(packed)),
        "layers": window.layers,
        "select": window.select,
        "selection": window.selection,
        "set_attributes": window.set_attributes,
        "dataset": lambda layer: window.dataset(layer).pack(),
        "len": lambda layer: len(window.dataset(layer)),
        "names": lambda layer: window.dataset(layer).names(),
        "attribute_names": lambda layer: window.dataset(layer).attribute_names(),
        "attribute": lambda layer, name: window.dataset(layer).attribute(name),
        "picture": window.picture,
        "close": window.close,
    }

    def answer(name: str, *arguments: object) -> tuple[int, object]:
        try:
            return ANSWERED, handlers[name](*arguments)
        except EOFError:
            raise
        except Exception as error:
            return FAILED, error
        except BaseException as panic:
            return FAILED, RuntimeError(f"the window failed: {panic}")

    try:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                say(*answer(*pickle.load(requests)))
    except MemoryError:
        requests.close()
        say(CLOSED, "the window has no memory for that, and answers no more")
