import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("file", "extras"), [("requirements.lock", []), ("requirements-dev.lock", ["dev"])]
)
def test_the_lock_pins_every_dependency_and_names_no_host(file, extras):
    text = (ROOT / file).read_text()
    assert "://" not in text
    pins = [line.split()[0].split("==") for line in text.splitlines() if line[:1].isalnum()]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    optional = [line for extra in extras for line in project["optional-dependencies"][extra]]
    for needed in map(Requirement, project["dependencies"] + optional):
        versions = [version for name, version in pins if name == canonicalize_name(needed.name)]
        assert any(version in needed.specifier for version in versions), f"{needed}: `make lock`"
