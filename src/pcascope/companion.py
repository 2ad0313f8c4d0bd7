"""The server behind `pcascope.show`. service/background.py starts it, and says how the two talk."""

import json
import os
import shutil
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from pcascope.analysis.notices import InputError


def _take_over(descriptor: int, mode: str) -> BinaryIO:
    """Nothing else may print into the answers. And on Windows, imports hang while the input is read."""
    private = os.fdopen(os.dup(descriptor), mode)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return private  # type: ignore[return-value]


def _serve(folder: Path, questions: BinaryIO, answers: BinaryIO) -> None:
    from pcascope.app import create_app
    from pcascope.service.serve import link_to_file, listen, serve_in_threads
    from pcascope.service.settings import Settings

    # Of the settings in the environment, which may be those of a hosted server, only the limits hold here.
    limits = {name: value for name, value in os.environ.items() if name.startswith("PCASCOPE_MAX_")}
    for name in [name for name in os.environ if name.startswith("PCASCOPE_") and name not in limits]:
        del os.environ[name]
    settings = Settings(data_dir=folder)
    app, listener = create_app(settings), listen(settings, "127.0.0.1", 0)
    base, service = f"http://127.0.0.1:{listener.getsockname()[1]}/", app.extensions["pcascope"]
    threading.Thread(target=serve_in_threads, args=[app, listener, settings], daemon=True).start()
    try:
        for path in map(json.loads, questions):
            try:
                answer = {"link": base + link_to_file(service.store, Path(path))}
            except (InputError, OSError) as error:
                answer = {"error": str(error)}
            answers.write(json.dumps({"path": path, **answer}).encode() + b"\n")
            answers.flush()
    finally:
        service.close()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    questions, answers = _take_over(0, "rb"), _take_over(1, "wb")
    folder = Path(tempfile.mkdtemp(prefix="pcascope-"))
    try:
        with suppress(SystemExit, BrokenPipeError):
            _serve(folder, questions, answers)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)  # an orderly exit would wait for the threads of a running job


if __name__ == "__main__":
    main()
