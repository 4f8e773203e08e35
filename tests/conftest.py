"""Fixtures for every test: a private cache, and the Dafny of this machine if it has one."""

import pytest

from dfyaudit.verifier import DafnyUnavailable, find_dafny


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """No test reads or fills the user's own cache, or that of another test."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("DFYAUDIT_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def dafny():
    """Any Dafny that works."""
    try:
        return find_dafny()
    except DafnyUnavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture(scope="session")
def dafny4(dafny):
    if dafny.legacy:
        pytest.skip(f"needs Dafny 4, found {dafny.version}")
    return dafny
