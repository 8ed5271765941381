"""Each store, used from plain test functions."""

import asyncio

import pytest

from inboxrank.state.opening import open_store
from inboxrank.streams.connection import Connection


@pytest.fixture(params=["sqlite", "redis"])
def place(request, prefix, tmp_path):
    """The arguments of an embedded service that keeps its state there."""
    url = request.getfixturevalue("services").redis if request.param == "redis" else None
    return {"connection": Connection(redis=url, prefix=prefix), "state_dir": tmp_path / "state"}


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def opened(place, run):
    """Opens the store once more."""
    connection, stores = place["connection"], []

    def open_again():
        stores.append(run(open_store(connection.redis, connection.prefix, place["state_dir"])))
        return stores[-1]

    yield open_again
    for store in stores:
        run(store.close())


@pytest.fixture
def store(opened):
    return opened()
