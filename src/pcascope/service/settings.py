"""The server's settings, from PCASCOPE_* environment variables. docs/hosting.md describes each."""

import re
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PCASCOPE_", env_ignore_empty=True, hide_input_in_errors=True
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("pcascope"))
    public_url: str | None = None
    url_prefix: str = "/"

    password: SecretStr | None = None
    public: bool = False
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    trusted_proxies: int = Field(0, ge=0)

    max_upload_mb: PositiveInt = Limits.max_upload_mb
    max_cells: PositiveInt = Limits.max_cells
    max_variables: PositiveInt = Limits.max_variables
    max_permutations: int = Field(Limits.max_permutations, ge=999)
    quota_mb: PositiveInt = 50_000
    expiry_days: PositiveFloat | None = None
    disk_cache_mb: PositiveInt = 10_000
    memory_cache_mb: PositiveInt = 256

    web_workers: PositiveInt = 2
    redis_url: SecretStr | None = None
    embedded_jobs: bool = True
    patience_seconds: PositiveFloat = 15

    @property
    def limits(self) -> Limits:
        return Limits(**{limit.name: getattr(self, limit.name) for limit in fields(Limits)})

    @property
    def may_be_reached_remotely(self) -> bool:
        return self.public or bool(self.password)

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, hosts: object) -> object:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts

    @field_validator("redis_url")
    @classmethod
    def _understood_by_redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url is None:
            return None
        if not find_spec("redis"):
            raise ValueError("Redis's client is not installed. Add it with `pip install redis`")
        from redis.connection import parse_url

        try:
            parse_url(url.get_secret_value())  # type: ignore[no-untyped-call]
        except ValueError:  # whose text may quote the password
            raise ValueError("It should have the form redis://host:6379") from None
        return url

    @model_validator(mode="after")
    def _agree_on_prefix(self) -> Self:
        """The public URL and the prefix end in the same path, whichever of them gave it."""
        address = urlsplit(self.public_url or "")
        if self.public_url and not (address.scheme in ("http", "https") and address.hostname):
            raise ValueError("PCASCOPE_PUBLIC_URL must start with http:// or https://")
        paths = {address.path.strip("/"), self.url_prefix.strip("/")} - {""}
        if len(paths) > 1:
            raise ValueError("PCASCOPE_URL_PREFIX differs from the path of PCASCOPE_PUBLIC_URL")
        self.url_prefix = f"/{paths.pop()}/" if paths else "/"
        if not re.fullmatch(r"(/[\w.~-]+)*/", self.url_prefix, re.ASCII):
            raise ValueError("The path prefix may hold only letters, digits and . _ ~ - /")
        if self.public_url:
            self.public_url = f"{address.scheme}://{address.netloc.lower()}{self.url_prefix}"
        return self


def checked_settings(data_dir: Path | None = None) -> Settings:
    """Those of the environment. Raises InputError, which names the variable at fault."""
    try:
        return Settings(data_dir=data_dir) if data_dir else Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = f"PCASCOPE_{first['loc'][0]}: ".upper() if first["loc"] else ""
        raise InputError(f"{name}{first['msg'].removeprefix('Value error, ')}.") from None
