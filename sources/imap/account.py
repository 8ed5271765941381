"""An account's settings, and where its password comes from."""

import os
import re
import subprocess
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from ...models.contract.events import Addresses, User
from ..files.tally import SourceError

PASSWORD_VARIABLE = "INBOXRANK_IMAP_PASSWORD"
LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
KEYWORD = re.compile(r"\$?[A-Za-z0-9][\w.-]{0,60}", re.ASCII)
JUNK_KEYWORDS = {"$junk", "junk"}
RESERVED_KEYWORDS = JUNK_KEYWORDS | {"$notjunk", "nonjunk", "$phishing", "$forwarded", "$mdnsent"}
COMMAND_SECONDS = 120

Text = Annotated[str, Field(min_length=1, pattern=r"^[^\p{C}]+$")]


class Account(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    user: User
    host: Text
    port: int | None = Field(default=None, ge=1, le=65_535)
    security: Literal["tls", "starttls", "none"] = "tls"
    ca_file: Path | None = None
    login: Text | None = None
    auth: Literal["password", "oauth2"] = "password"
    password_env: Text | None = None
    password_file: Path | None = None
    password_command: Text | None = None
    aliases: Addresses = Field(default_factory=list)
    sent_folder: Text | None = None
    days: int = Field(default=90, ge=1, le=3_650)
    mark: bool = False
    keyword: str = "$Important"
    mark_top: int = Field(default=5, ge=1, le=1_000)

    @field_validator("keyword")
    @classmethod
    def _harmless_keyword(cls, keyword: str) -> str:
        if not KEYWORD.fullmatch(keyword) or keyword.lower() in RESERVED_KEYWORDS:
            raise ValueError("must be a plain keyword with no other meaning, such as $label1")
        return keyword

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.security == "none" and not LOOPBACK.fullmatch(self.host):
            raise ValueError("security none is only for a server on this machine")
        if sum(map(bool, (self.password_env, self.password_file, self.password_command))) > 1:
            raise ValueError("give the password in one way only")
        return self

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or (993 if self.security == "tls" else 143)

    def secret(self) -> str:
        """The password or token. It is read for each connection, because tokens expire."""
        if self.password_file:
            try:
                text = self.password_file.expanduser().read_text("utf-8-sig", "replace")
            except OSError as error:
                raise SourceError(f"{self.password_file}: {error.strerror}") from None
        elif self.password_command:
            text = _output(self.password_command)
        elif not (text := os.getenv(variable := self.password_env or PASSWORD_VARIABLE, "")):
            raise SourceError(f"set {variable}, or give a password file or command")
        if not (secret := text.partition("\n")[0].rstrip("\r")):
            raise SourceError("the password is empty")
        return secret


def account(fields: dict[str, Any], place: str = "") -> Account:
    """The account with these settings, or a `SourceError` that never quotes a value."""
    if "password" in fields:
        raise SourceError(f"{place}password: use password_env, password_file or password_command")
    try:
        return Account.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        text = first["msg"].removeprefix("Value error, ")
        text = "not valid" if first["type"] == "string_pattern_mismatch" else text
        raise SourceError(place + ": ".join([*map(str, first["loc"][:1]), text])) from None


def accounts(path: Path, overrides: dict[str, Any]) -> list[Account]:
    """The `[[account]]` tables of a TOML file. Keys above them are defaults for all."""
    try:
        shared = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise SourceError(f"{path}: {getattr(error, 'strerror', error)}") from None
    tables = shared.pop("account", None)
    if not tables or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        raise SourceError(f"{path}: needs an [[account]] table for each account")
    found = [
        account(shared | table | overrides, f"{path}: account {number}: ")
        for number, table in enumerate(tables, 1)
    ]
    if len({each.user for each in found}) < len(found):
        raise SourceError(f"{path}: two accounts have the same user")
    return found


def _output(command: str) -> str:
    try:
        done = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, timeout=COMMAND_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise SourceError(f"the password command took over {COMMAND_SECONDS} s") from None
    if done.returncode:
        raise SourceError(f"the password command ended with status {done.returncode}")
    return done.stdout.decode(errors="replace")
