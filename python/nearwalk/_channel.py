"""The pipes to a window's process. They carry one pickled request at a time, and then its answer."""

import os
import pickle
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any

#: Each answer starts with one of these. The last is sent unasked, with the reason.
ANSWERED, FAILED, CLOSED = range(3)


class WindowClosedError(RuntimeError):
    """The window was closed, or could not be opened."""


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


class Channel:
    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests, self._answers = requests, answers
        self._owner = os.getpid()
        self._turn = threading.Lock()
        self._end: str | None = None

    def ask(self, *request: object) -> Any:
        return self.start(*request).result()

    def start(self, *request: object) -> "Future[Any]":
        """Returns once the request has been sent. A thread does the work, so Ctrl-C cannot cut a message in two."""
        self.check_owner()
        sent, answer = threading.Event(), Future[Any]()
        threading.Thread(target=self._serve, args=([request], sent, answer), daemon=True).start()
        sent.wait()
        return answer

    def check_owner(self) -> None:
        if os.getpid() != self._owner:
            raise RuntimeError("only the process that opened a window can talk to it")

    def close(self) -> None:
        """Call it once the window's process has ended."""
        with self._turn:
            self._shut("the window has closed")

    def _serve(self, request: list[object], sent: threading.Event, answer: "Future[Any]") -> None:
        try:
            with self._turn:
                answer.set_result(self._exchange(request, sent))
        except Exception as error:
            answer.set_exception(error)
        sent.set()

    def _exchange(self, request: list[object], sent: threading.Event) -> Any:
        """It takes the request out of its list, so that a large one is freed once it is sent."""
        if self._end is None:
            try:
                # A window that has closed may still have left its reason.
                with suppress(OSError):
                    send(self._requests, request.pop())
                    sent.set()
                status, value = pickle.load(self._answers)
            except (EOFError, OSError, pickle.UnpicklingError):
                status, value = CLOSED, "the window has closed"
            except MemoryError:
                self._shut("the connection to the window was lost for lack of memory")
                raise
            if status == ANSWERED:
                return value
            if status == FAILED:
                raise value
            self._shut(value)
        raise WindowClosedError(self._end)

    def _shut(self, reason: str) -> None:
        self._end = self._end or reason
        for pipe in (self._requests, self._answers):
            with suppress(OSError):
                pipe.close()
