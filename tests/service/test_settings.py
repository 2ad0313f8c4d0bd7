import re
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import ValidationError

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.service.settings import Settings, checked_settings

ROOT = Path(__file__).parents[2]


def test_each_setting_is_documented_with_its_default():
    table = dict(
        re.findall(r"^\| `PCASCOPE_(\w+)` \| (.*?) \|", (ROOT / "docs/hosting.md").read_text(), re.M)
    )
    assert sorted(table) == sorted(name.upper() for name in Settings.model_fields)
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, int | str):
            assert table[name.upper()] == f"`{str(field.default).lower()}`"


def test_settings_come_from_the_environment(monkeypatch):
    given = {"MAX_CELLS": "5", "ALLOWED_HOSTS": "A.test, b.test", "PASSWORD": "", "PUBLIC": "true"}
    for name, value in given.items():
        monkeypatch.setenv(f"PCASCOPE_{name}", value)
    settings = Settings()
    assert settings.limits == Limits(max_cells=5)
    assert (settings.allowed_hosts, settings.password, settings.public) == (("a.test", "b.test"), None, True)


@pytest.mark.parametrize(
    "given",
    [{"public_url": "https://Lab.test/pca"}, {"public_url": "https://lab.test", "url_prefix": "pca"}],
)
def test_the_prefix_and_the_public_url_agree(given):
    settings = Settings(**given)
    assert (settings.public_url, settings.url_prefix) == ("https://lab.test/pca/", "/pca/")


@pytest.mark.parametrize(
    "given",
    [
        {"public_url": "lab.test"},
        {"public_url": "http://lab.test/a", "url_prefix": "/b"},
        {"url_prefix": "<a>"},
    ],
)
def test_a_bad_address_is_refused_without_showing_the_password(given):
    with pytest.raises(ValidationError) as refusal:
        Settings(password="hunter2", **given)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("url", ["localhost:6379", "http://:hunter2@host", "redis://:hunter2@host:port"])
def test_a_bad_redis_url_gets_one_line(url, monkeypatch):
    monkeypatch.setenv("PCASCOPE_REDIS_URL", url)
    with pytest.raises(InputError, match=r"^PCASCOPE_REDIS_URL: It should have the form redis://host:6379.$"):
        checked_settings()


def test_a_redis_url_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PCASCOPE_REDIS_URL", "redis://127.0.0.1")
    monkeypatch.setitem(sys.modules, "redis", None)
    with pytest.raises(InputError, match="pip install redis"):
        checked_settings()


def test_settings_load_no_numerical_library():
    code = "import sys, pcascope.service.settings; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
