"""Times the window on a survey that is larger than memory, by what appears on its screen.

    python benches/window.py BINARY FOLDER [--memory 4G] [--runs 3]

Each run starts the window on a screen of its own, with an empty cache. It clicks at the edges of the survey, which are
read last, and then in its middle, which is read first. benches/survey.py writes a FOLDER that suits those places.
It needs Xvfb, xdotool and NumPy.
"""

import argparse
import os
import statistics
import struct
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 1600, 900
# Parts of the screen, as rows and columns: the view's middle, the magnifier's dots, and its mark "Still checking".
VIEW, DOTS, MARK = np.s_[250:550:4, 500:1000:4], np.s_[250:420:2, 1360:1520:2], np.s_[440:480, 1510:1590]
UNREAD, READ = [(420, 370), (1030, 510), (700, 230), (1150, 320)], [(790, 345), (796, 350), (784, 350), (790, 354)]
# In seconds: the waits for a surface to click on, for the middle to be read, between clicks, and for any change.
SKIMMING, READING, REST, PATIENCE = 3, 15, 1.5, 30


class Screen:
    def __init__(self, folder: Path, display: str) -> None:
        file = np.memmap(folder / "Xvfb_screen0", np.uint8, "r")
        # An XWD file: its header, 12 bytes for each colour of its map, and the pixels.
        header, colours = struct.unpack_from(">I72xI", file[:80].tobytes())
        self.pixels = file[header + 12 * colours :].reshape(HEIGHT, WIDTH, 4)
        self.environment = {**os.environ, "DISPLAY": display}

    def has_colour(self, part: tuple[slice, slice]) -> bool:
        """Panels and the backdrop are grey."""
        pixels: NDArray[np.uint8] = self.pixels[part][..., :3]
        return bool((np.ptp(pixels, axis=2) > 80).sum() > 20)

    def send(self, *words: object) -> float:
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)
        return time.perf_counter()


def wait(start: float, condition: Callable[[], bool]) -> float:
    while not condition():
        if time.perf_counter() - start > PATIENCE:
            raise TimeoutError("the screen did not change")
        time.sleep(0.01)
    return time.perf_counter() - start


def clicks(screen: Screen, tile: str, places: list[tuple[int, int]]) -> Iterator[tuple[str, float]]:
    for place in places:
        screen.send("mousemove", *place)
        time.sleep(REST)
        start = screen.send("click", "--delay", 0, 1)
        yield f"Click in {tile}: the first neighbours", wait(start, lambda: screen.has_colour(DOTS))
        yield f"Click in {tile}: the exact ones", wait(start, lambda: not screen.has_colour(MARK))
        time.sleep(REST)
        start = screen.send("key", "--delay", 0, "Escape")
        yield "Esc, which needs no reading", wait(start, lambda: not screen.has_colour(DOTS))


def run(command: list[str], folder: Path) -> Iterator[tuple[str, float]]:
    xvfb = ["Xvfb", "-displayfd", "1", "-fbdir", str(folder), "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    with subprocess.Popen(xvfb, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            screen = Screen(folder, f":{server.stdout.readline().strip()}")
            homes = {f"XDG_{kind}_HOME": str(folder / kind) for kind in ["CACHE", "CONFIG", "DATA", "STATE"]}
            start = time.perf_counter()
            with subprocess.Popen(command, env=screen.environment | homes, stderr=subprocess.DEVNULL) as window:
                try:
                    yield "The first picture", wait(start, lambda: screen.has_colour(VIEW))
                    screen.send("search", "--name", "Nearwalk", "windowfocus")
                    time.sleep(SKIMMING)
                    yield from clicks(screen, "a tile not yet read", UNREAD)
                    time.sleep(READING)
                    yield from clicks(screen, "a tile that is read", READ)
                finally:
                    window.kill()
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("nearwalk", metavar="binary")
    parser.add_argument("folder")
    parser.add_argument("--memory", default="4G")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    times = defaultdict(list)
    for _ in range(arguments.runs):
        with tempfile.TemporaryDirectory() as folder:
            for work, seconds in run(
                [arguments.nearwalk, arguments.folder, "--memory", arguments.memory], Path(folder)
            ):
                times[work].append(seconds)
    print(f"{'Seconds':52}  least median   most")
    for work, all_ in times.items():
        print(f"{work:52} {min(all_):6.2f} {statistics.median(all_):6.2f} {max(all_):6.2f}")


if __name__ == "__main__":
    main()
