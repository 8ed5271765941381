"""An account's settings, from flags or a TOML file."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from ...models.contract.events import Addresses, User
from ..files.tally import SourceError
from . import providers

LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
KEYWORD = re.compile(r"\$?[A-Za-z0-9][\w.-]{0,60}", re.ASCII)
JUNK_KEYWORDS = {"$junk", "junk"}
NOT_JUNK_KEYWORDS = {"$notjunk", "notjunk", "nonjunk"}
RESERVED_KEYWORDS = JUNK_KEYWORDS | NOT_JUNK_KEYWORDS | {"$phishing", "$forwarded", "$mdnsent"}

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
    client_id: Text | None = None
    tenant: str = Field(default="common", pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]*$")
    authority: str = Field(default="https://login.microsoftonline.com", pattern=r"^https://\S+$")
    aliases: Addresses = Field(default_factory=list)
    sent_folder: Text | None = None
    folders: list[Text] = Field(default_factory=list)
    skip_folders: list[Text] = Field(default_factory=list)
    links: Literal["auto", "mid", "message", "none"] = "auto"
    days: int = Field(default=90, ge=1, le=3_650)
    mark: bool = False
    keyword: str | None = None
    label: str = Field(default="Needs reply", pattern=r"^\w[\w ./-]{0,60}$")
    mark_top: int = Field(default=5, ge=1, le=1_000)

    @model_validator(mode="before")
    @classmethod
    def _known_host(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if "host" in fields or "@" not in str(fields.get("user")):
            return fields
        login = str(fields.get("login"))
        provider = providers.of_address(login if "@" in login else str(fields["user"]))
        if not (provider := providers.MICROSOFT if "client_id" in fields else provider):
            raise ValueError(
                "this address's server is not known, so give --host. For a domain that Google "
                f"hosts it is {providers.GMAIL.host}, and for Microsoft {providers.MICROSOFT.host}"
            )
        return fields | {"host": provider.host}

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
        ways = (self.password_env, self.password_file, self.password_command, self.client_id)
        if sum(map(bool, ways)) > 1:
            raise ValueError("give the password in one way only, and none with a client id")
        return self

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or (993 if self.security == "tls" else 143)

    @property
    def name(self) -> str:
        """The name to sign in with."""
        return self.login or self.user

    @property
    def identity(self) -> str:
        """What tells it from the user's other accounts."""
        return f"{self.user} {self.host} {self.name}"

    @property
    def uses_token(self) -> bool:
        return self.auth == "oauth2" or self.client_id is not None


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
    if len({each.identity for each in found}) < len(found):
        raise SourceError(f"{path}: two accounts have the same user, host and login")
    return found
