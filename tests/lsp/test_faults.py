"""The server carries on or exits cleanly, shows nothing stale, and leaves no process behind."""

import asyncio
import sys

import psutil
import pytest
from lsprotocol import types

from lsp.driver import EXACT, TAUTOLOGY, WEAK, is_alive, started, until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for Dafny is a shell script")


class HangingDafny:
    """Tells its version, and otherwise starts a solver and waits."""

    def __init__(self, folder):
        self.program, self._runs = folder / "dafny", folder / "runs"
        self._runs.touch()
        self.program.write_text(
            f"""#!/bin/sh
            [ "$1" = --version ] && echo 4.11.0 && exit
            sleep 600 &
            echo $$ $! >> '{self._runs}'
            wait
            """
        )
        self.program.chmod(0o755)
        self.settings = {"verify": True, "dafny": str(self.program)}

    async def run(self, number=0):
        """The processes of that run, Dafny and its solver, once it has started."""
        (pids,) = await until(lambda: self._runs.read_text().splitlines()[number : number + 1])
        return [psutil.Process(int(pid)) for pid in pids.split()]


@pytest.fixture
def hanging(tmp_path_factory):
    return HangingDafny(tmp_path_factory.mktemp("tools"))


async def gone(processes):
    await until(lambda: not any(map(is_alive, processes)))


async def test_killed_workers_are_replaced(tmp_path, hanging):
    async with started(tmp_path, **hanging.settings) as editor:
        uri = editor.open("a.dfy", TAUTOLOGY)
        await editor.diagnostic(uri, "tautological-postcondition")
        run = await hanging.run()
        workers = editor.workers()
        assert len(workers) == 3
        for worker in workers:
            worker.kill()
        editor.edit(uri, WEAK)
        await editor.diagnostic(uri, "weak-postcondition")
        await gone(run)
        await hanging.run(1)


async def test_a_killed_dafny_gives_one_message_and_no_pass(tmp_path, hanging):
    async with started(tmp_path, **hanging.settings) as editor:
        uri = editor.open("a.dfy", EXACT)
        run = await hanging.run()
        run[0].kill()
        await until(lambda: editor.progress("end"))
        await gone(run)
        (message,) = editor.messages()
        assert "Dafny" in message
        assert "✓ verified" not in await editor.hover(uri, "Double")


async def test_a_missing_dafny_is_reported_once_and_can_be_mended_in_the_settings(tmp_path, hanging):
    async with started(tmp_path, verify=True, dafny="no-such-dafny") as editor:
        editor.open("a.dfy", EXACT)
        await editor.diagnostic(editor.open("b.dfy", WEAK), "weak-postcondition")
        await until(lambda: len(editor.progress("end")) == 2)
        (message,) = editor.messages()
        assert "no-such-dafny" in message
        editor.configure(**hanging.settings)
        await hanging.run()


@pytest.mark.parametrize("fault", ["the editor dies", "the server is killed", "the server is terminated"])
async def test_no_process_outlives_the_server(tmp_path, hanging, fault):
    async with started(tmp_path, **hanging.settings) as editor:
        editor.open("a.dfy", WEAK)
        run = await hanging.run()
        family = editor.family()
        assert set(run) < set(family)
        {
            "the editor dies": editor.process.stdin.close,
            "the server is killed": editor.process.kill,
            "the server is terminated": editor.process.terminate,
        }[fault]()
        await gone(family)
        await editor.process.wait()


async def test_a_new_save_cancels_the_old_run_and_so_does_the_cancel_button(tmp_path, hanging):
    async with started(tmp_path, **hanging.settings) as editor:
        uri = editor.open("a.dfy", TAUTOLOGY)
        first = await hanging.run()
        editor.edit(uri, WEAK)
        editor.save(uri)
        second = await hanging.run(1)
        await gone(first)
        await editor.diagnostic(uri, "weak-postcondition")

        editor.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(editor.progress("begin")[-1].token))
        await gone(second)
        await until(lambda: len(editor.progress("end")) == 2)
        assert not editor.messages()


async def test_the_workspace_audit_can_be_cancelled(tmp_path, hanging):
    async with started(tmp_path, dafny=str(hanging.program)) as editor:
        uri = editor.write("a.dfy", WEAK)
        await editor.command("auditWorkspace")
        run = await hanging.run()
        editor.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(editor.progress("begin")[0].token))
        await gone(run)
        await until(lambda: editor.progress("end"))
        assert not editor.publications(uri)


async def test_a_file_renamed_and_closed_during_its_run(tmp_path, hanging):
    async with started(tmp_path, **hanging.settings) as editor:
        old = editor.open("old.dfy", TAUTOLOGY)
        run = await hanging.run()
        (tmp_path / "old.dfy").rename(tmp_path / "new.dfy")
        editor.edit(old, WEAK)
        editor.close(old)
        new = editor.open_uri((tmp_path / "new.dfy").as_uri(), WEAK)
        await editor.diagnostic(new, "weak-postcondition")
        await gone(run)
        assert editor.showing(old) == {}
        assert await editor.hover(old, "Max") is None


async def test_a_storm_of_edits_and_saves(tmp_path, hanging):
    async with started(tmp_path, **hanging.settings) as editor:
        uri = editor.open("a.dfy", TAUTOLOGY)
        await editor.diagnostic(uri, "tautological-postcondition")
        for version in range(2, 300):
            editor.edit(uri, "\n" * (version - 1) + TAUTOLOGY.replace("2", str(version)))
            editor.save(uri)
            await asyncio.sleep(0.002 * (version % 3))
        await editor.diagnostic(uri, "tautological-postcondition")
        versions = [sent.version for sent in editor.publications(uri)]
        assert versions == sorted(versions)
        assert all(sent.diagnostics[0].range.start.line == sent.version for sent in editor.publications(uri))
        await until(lambda: len(editor.progress("begin")) == len(editor.progress("end")) + 1)
        assert not editor.messages()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.dfy", TAUTOLOGY)]


async def test_two_servers_share_a_cache_and_a_third_finds_it_corrupt(tmp_path, cache_folder, dafny):
    async def audit():
        async with started(tmp_path, verify=True) as editor:
            uri = editor.open("a.dfy", WEAK)
            warning = await editor.diagnostic(uri, "weak-postcondition")
            await until(lambda: editor.progress("end"))
            return warning, await editor.hover(uri, "Max")

    first, second = await asyncio.gather(audit(), audit())
    assert first == second
    assert "Layer 2 of 3" in first[1]
    files = [path for path in cache_folder.rglob("*") if path.is_file()]
    assert files
    for path in files:
        path.write_bytes(b"\xff corrupt" * 1000)
    assert await audit() == first


async def test_a_cache_that_cannot_be_written(tmp_path):
    # Permissions do not stop root, but nobody can make a folder inside a file.
    (tmp_path / "file").touch()
    async with started(tmp_path, environment={"DFYAUDIT_CACHE": str(tmp_path / "file" / "cache")}) as editor:
        warning = await editor.diagnostic(editor.open("a.dfy", WEAK), "weak-postcondition")
        assert warning.code_description is None
        await editor.command("explain", "weak-postcondition")
        assert "dfyaudit explain weak-postcondition" in editor.messages()[0]


@pytest.mark.skipif(sys.platform != "linux", reason="counts each thread's context switches")
async def test_an_idle_server_never_wakes(tmp_path):
    async with started(tmp_path) as editor:
        await editor.diagnostic(editor.open("a.dfy", WEAK), "weak-postcondition")
        threads = [psutil.Process(thread.id) for process in editor.family() for thread in process.threads()]

        def wakings():
            return sum(thread.num_ctx_switches().voluntary for thread in threads if thread.is_running())

        async with asyncio.timeout(60):
            before = None
            while before != (before := wakings()):
                await asyncio.sleep(1)


async def test_memory_does_not_grow_with_edits(tmp_path):
    async with started(tmp_path) as editor:
        uri = editor.open("a.dfy", WEAK)

        async def memory_after(edits):
            for number in edits:
                # Each text is new to every cache, and needs the solver.
                editor.edit(uri, TAUTOLOGY.replace("true", f"y + {number} > y"))
                await editor.diagnostic(uri, "tautological-postcondition")
            return sum(process.memory_info().rss for process in editor.family())

        warm = await memory_after(range(1, 30))
        assert await memory_after(range(30, 130)) - warm < 60 * 2**20
