"""Opens the page for someone who starts the server at their own computer."""

import os
import subprocess
import sys


def is_at_desk() -> bool:
    has_screen = sys.platform != "linux" or bool(os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"})
    return sys.stdout.isatty() and has_screen and "SSH_CONNECTION" not in os.environ


def open_in_browser(url: str) -> None:
    """From a process of its own: opening may block, and Ctrl-C on the server must not end the browser."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", "webbrowser", "-t", url]
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
