"""Works the real window's keys and mouse."""

import subprocess
import time

# Only a hang takes this many seconds.
PATIENCE = 120


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False).stdout.strip()


def press(*keys):
    for key in keys:
        run("xdotool", "key", key)
        time.sleep(0.3)


def wait_for(condition, *keys):
    """Keys that arrive before the window is ready for them do nothing, so they are pressed again."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        press(*keys)
        time.sleep(0.3)
    return value


def titled(start):
    """The window whose title starts so. There is no window manager, so this also gives it the keyboard."""
    if window := run("xdotool", "search", "--onlyvisible", "--name", f"^{start}"):
        run("xdotool", "windowfocus", window)
    return window


def in_step(window, *commands):
    """Lets the window draw after each of xdotool's commands: it answers no request in the frame of the one before."""
    for command in commands:
        run("xdotool", *command.split())
        for _ in range(4):
            assert window.layers
            time.sleep(0.05)
