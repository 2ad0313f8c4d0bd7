import io
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from pcascope.app import create_app
from pcascope.service.core import Service
from pcascope.service.saved import take_in
from pcascope.service.settings import Settings
from tests.service.helpers import csv
from tests.service.stand_in import make_server


@pytest.fixture
def services():
    started = []
    yield started
    for service in started:
        service.close()


@pytest.fixture
def make_service(tmp_path, services):
    def make(**settings):
        services.append(Service(Settings(data_dir=tmp_path / "data", **settings)))
        return services[-1]

    yield make
    (tmp_path / "gate").touch()


@pytest.fixture
def service(make_service):
    return make_service()


@pytest.fixture
def table(service):
    return take_in(service.store, "table.csv", io.BytesIO(csv()))[0]


@pytest.fixture
def make_site(tmp_path, services):
    def make(folder="data", **settings):
        server = make_server(Settings(data_dir=tmp_path / folder, **settings))
        services.append(server.extensions["pcascope"])
        return server

    return make


@pytest.fixture(scope="session")
def product(tmp_path_factory):
    """The whole application, where `make_site` gives the service behind an empty page."""
    server = create_app(Settings(data_dir=tmp_path_factory.mktemp("product")))
    yield server
    server.extensions["pcascope"].close()


@pytest.fixture
def events(tmp_path):
    """What the stand-in's stages have logged."""
    (tmp_path / "events").touch()
    return lambda: (tmp_path / "events").read_text().splitlines()


@pytest.fixture
def launch(tmp_path):
    """Start a program in a process group of its own, with settings, logging to tmp_path/log."""
    started = []

    def start(*command, **settings):
        settings = {"data_dir": tmp_path / "data", **settings}
        environment = {f"PCASCOPE_{name.upper()}": str(value) for name, value in settings.items()}
        environment |= {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONUNBUFFERED": "1"}
        with (tmp_path / "log").open("a") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=tmp_path,
                env=os.environ | environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        started.append(process)
        return process

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
        process.wait()
