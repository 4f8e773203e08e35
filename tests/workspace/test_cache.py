import pickle
import subprocess
import sys

import diskcache

from dfyaudit.workspace import Cache


def database(folder):
    return folder / "results" / "cache.db"


def fill_elsewhere(statement):
    return subprocess.Popen([sys.executable, "-c", f"from dfyaudit.workspace import Cache; c = Cache(); {statement}"])


def test_values_come_back_in_a_worker(cache_folder):
    cache, large = Cache(), bytes(range(256)) * 1000
    cache.set("empty", b"")
    cache.set("large", large)
    copy = pickle.loads(pickle.dumps(cache))
    assert [copy.get(key) for key in ("empty", "large", "absent")] == [b"", large, None]
    assert database(cache_folder).exists()


def test_processes_share_it():
    writers = [fill_elsewhere(f"[c.set(f'{name}{{n}}', b'x') for n in range(50)]") for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert [Cache().get(key) for key in ("a49", "b49")] == [b"x", b"x"]


def test_a_corrupt_cache_is_started_afresh(cache_folder):
    database(cache_folder).parent.mkdir()
    database(cache_folder).write_bytes(b"not a database" * 1000)
    cache = Cache()
    assert cache.get("key") is None
    cache.set("key", b"value")
    assert cache.get("key") == b"value"


def test_a_damaged_value_is_a_miss(cache_folder):
    fill_elsewhere("c.set('key', b'verdict: fail')").wait()
    for file in database(cache_folder).parent.iterdir():
        file.write_bytes(file.read_bytes().replace(b"verdict: fail", b"verdict: pass"))
    assert Cache().get("key") is None


def test_a_folder_that_cannot_be_written_is_a_cache_that_forgets(write):
    cache = Cache(write("a file") / "cache")
    cache.set("key", b"value")
    assert cache.get("key") is None


def test_nothing_is_unpickled(cache_folder, monkeypatch):
    with diskcache.Cache(database(cache_folder).parent) as planted:
        planted["key"] = ["an object"]
    monkeypatch.delattr(pickle, "load")
    assert Cache().get("key") is None


def test_the_oldest_values_make_room(cache_folder):
    cache = Cache(size_limit=2**20)
    for number in range(100):
        cache.set(str(number), bytes(50_000))
    assert cache.get("0") is None
    assert cache.get("99") == bytes(50_000)
