"""These tests run against the installed wheel: see tools/test_python.sh."""

import signal

import pytest
import rowhouse as rh
from support import Servers

# A shell has its background jobs ignore Ctrl-C, which some of the tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def servers(tmp_path):
    with Servers(2, tmp_path / "snapshots") as running:
        yield running


@pytest.fixture(params=["embedded", "servers"])
def db(request, tmp_path):
    if request.param == "embedded":
        opened = rh.embedded(tmp_path / "snapshots")
    else:
        opened = rh.connect(request.getfixturevalue("servers").endpoints)
    with opened:
        yield opened
