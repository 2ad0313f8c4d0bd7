"""A private server for a Python session: a child process that ends with it, and takes its tables along.

The two talk in lines of JSON: a file's path goes in, and its link or the reason for refusing it comes out.
"""

import json
import subprocess
import sys
import threading
from pathlib import Path

from pcascope.analysis.notices import InputError

_talking = threading.Lock()
_server: "subprocess.Popen[bytes] | None" = None


def link_to(file: Path) -> str:
    """Hand over a table or a saved analysis, which may be deleted afterwards. The first call takes longer."""
    global _server
    with _talking:
        if _server is None or _server.poll() is not None:
            # -P keeps the current folder's modules out. In a session of its own, Ctrl-C does not reach it.
            command = [sys.executable, "-P", "-m", "pcascope.companion"]
            pipe = subprocess.PIPE
            _server = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
        answer = _ask(_server, str(file.absolute()))
    if "error" in answer:
        raise InputError(answer["error"])
    return answer["link"]


def _ask(server: "subprocess.Popen[bytes]", path: str) -> dict[str, str]:
    assert server.stdin
    assert server.stdout
    server.stdin.write(json.dumps(path).encode() + b"\n")
    server.stdin.flush()
    for line in server.stdout:
        answer: dict[str, str] = json.loads(line)
        if answer["path"] == path:  # or else it answers a call that was interrupted
            return answer
    raise RuntimeError("PCAscope's server ended. Its reason is on the standard error stream.")
