import json
import re
import sys
import tomllib
from pathlib import Path

from pcascope.service.settings import Settings
from tests.service.helpers import free_port, listens, until

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
DOCKERFILE = (ROOT / "Dockerfile").read_text()
STEPS = [line.split(" ", 1) for line in DOCKERFILE.splitlines() if line and not line.startswith("#")]


def steps(kind):
    return [rest for step, rest in STEPS if step == kind]


def test_the_image_runs_one_checked_process_without_root():
    allowed = {"ARG", "FROM", "RUN", "COPY", "ENV", "USER", "VOLUME", "EXPOSE", "HEALTHCHECK", "CMD"}
    assert {step for step, _ in STEPS} == allowed
    [user], [volume], [port], [check], [command] = map(
        steps, ["USER", "VOLUME", "EXPOSE", "HEALTHCHECK", "CMD"]
    )
    assert int(user) > 0
    assert (
        DOCKERFILE.rindex("\nFROM") < DOCKERFILE.index(f"useradd --uid {user}") < DOCKERFILE.index("\nUSER")
    )
    assert f"PCASCOPE_DATA_DIR={volume}" in steps("ENV")[0]
    assert f":{port}/healthz" in json.loads(check.partition("CMD ")[2])[-1]
    assert json.loads(command)[-2:] == ["--port", port], "only the JSON form lets signals reach the server"
    assert "PCASCOPE_PUBLIC" not in DOCKERFILE


def test_the_health_check_ignores_a_configured_proxy(launch, monkeypatch, tmp_path):
    port = free_port()
    (tmp_path / "healthz").touch()
    launch(sys.executable, "-m", "http.server", "--bind", "127.0.0.1", port)
    until(lambda: listens(port))
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    code = json.loads(steps("HEALTHCHECK")[0].partition("CMD ")[2])[-1]
    assert launch(sys.executable, "-c", code.replace("8050", str(port))).wait(60) == 0


def test_the_image_installs_only_pinned_versions():
    assert re.fullmatch(r"BASE=python:3\.\d+-slim", steps("ARG")[0])
    for run in steps("RUN"):
        if "pip install" in run:
            assert re.search("--no-cache-dir (--requirement|--no-deps)", run)
    pinned = re.findall(r"^([\w.-]+)==", (ROOT / "requirements.txt").read_text(), re.M)
    needed = [re.match(r"[\w.-]+", line)[0].lower() for line in PROJECT["project"]["dependencies"]]
    assert set(needed) <= set(pinned)


def test_the_build_context_holds_all_of_the_wheel():
    admitted = re.findall("^!(.+)", (ROOT / ".dockerignore").read_text(), re.M)
    wheel = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert {Path(path).parts[0] for path in [*wheel["packages"], *wheel["force-include"]]} <= set(admitted)


def test_the_compose_file_names_real_settings():
    named = re.findall(r"PCASCOPE_(\w+)", (ROOT / "compose.yaml").read_text())
    assert {"redis_url", "data_dir"} <= {name.lower() for name in named} <= set(Settings.model_fields)
