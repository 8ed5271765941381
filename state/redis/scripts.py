"""The Lua that makes each write atomic."""

import re
from importlib.resources import files


def script(name: str) -> bytes:
    """Scripts go by value, without their comments: a restarted Redis has forgotten any digest."""
    text = files(__name__.rpartition(".")[0]).joinpath(f"{name}.lua").read_bytes()
    return b" ".join(re.sub(rb"--.*", b"", text).split())
