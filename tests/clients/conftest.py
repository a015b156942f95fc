# SPDX-License-Identifier: MIT
"""Each client's test records what it measured, and a run of this folder ends with those figures."""

import pytest

from tests.clients.drivers import BUILD
from tests.clients.screens import xvfb
from tests.conftest import missing


@pytest.fixture
def figure(record_property):
    return lambda text: record_property("figure", text)


@pytest.fixture
def screen(program, tmp_path):
    program("Xvfb")
    with xvfb(tmp_path) as screen:
        yield screen


@pytest.fixture(scope="session")
def conda_clients():
    """The environment that ci/clients installs from conda-forge."""
    path = BUILD / "clients"
    return path if path.exists() else missing("the clients from conda-forge (run ci/clients)")


def pytest_terminal_summary(terminalreporter):
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    figures = [text for report in reports for name, text in report.user_properties
               if name == "figure"]
    if figures:
        terminalreporter.section("figures, on the model")
        terminalreporter.line("\n".join(sorted(figures, key=str.lower)))
