"""`audit_text` and `audit_paths`, wherever the work is done."""

import gc
import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import pytest

from dfyaudit import Options, UsageError, audit_paths, audit_text
from dfyaudit.audit.task import Task

QUICK = Options(verify=False, cache=False)


def program(number):
    return f"method M{number}(n: int) returns (r: int) ensures r > n + {number} ensures true {{ r := n + 99; }}"


@pytest.fixture
def folder(write, tmp_path):
    for number in range(4):
        write(f"{number}.dfy", program(number))
    return tmp_path


def test_a_text_gets_the_report_of_its_file(folder):
    (saved,) = audit_paths([folder / "1.dfy"], QUICK).files
    assert saved.findings
    assert audit_text(program(1), QUICK, path=folder / "1.dfy") == saved
    assert audit_text("\ufeff" + program(1), QUICK).findings == saved.findings


def test_a_text_without_a_path_ignores_the_settings_around_it(write, tmp_path, monkeypatch):
    write("dfyaudit.toml", "not toml")
    monkeypatch.chdir(tmp_path)
    assert audit_text(program(1), QUICK).path == "<text>"


def test_texts_from_many_threads():
    texts = [program(number) for number in range(10, 22)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(lambda text: audit_text(text, QUICK), texts))
    assert [report.declarations[0].name for report in together] == [f"M{number}" for number in range(10, 22)]
    assert together == [audit_text(text, QUICK) for text in texts]


def test_the_host_keeps_its_interpreter_as_it_was():
    def state():
        return sys.getrecursionlimit(), gc.get_threshold(), threading.stack_size(), sys.getswitchinterval()

    before = state()
    deep = " + ".join(["n"] * 900)
    report = audit_text(f"method M(n: int) returns (r: int) ensures r == {deep} {{ r := 900 * n; }}", QUICK)
    assert report.declarations[0].bound == "inline"
    assert state() == before


def test_callbacks_and_order(folder):
    totals, arrived = [], []
    report = audit_paths([folder], QUICK, on_start=totals.append, on_file=arrived.append)
    assert totals == [4]
    assert list(report.files) == sorted(arrived, key=lambda file: file.path)


def test_own_processes_give_the_same_report_and_leave_none_behind(folder):
    assert audit_paths([folder], QUICK, jobs=2) == audit_paths([folder], QUICK)
    assert not multiprocessing.active_children()


def test_dask(folder, tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path_factory.mktemp("dask"))}
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=2, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **local
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert audit_paths([folder], QUICK, executor=client.get_executor()) == audit_paths([folder], QUICK)


def test_a_bad_file_stops_nothing(folder, write, monkeypatch):
    from dfyaudit.audit import pipeline

    write("huge.dfy", "/" * (5 << 20))
    assemble = pipeline.assemble
    monkeypatch.setattr(
        pipeline, "assemble", lambda found, *rest: 1 / 0 if "2.dfy" in found.path else assemble(found, *rest)
    )
    report = audit_paths([folder], QUICK)
    assert [bool(file.problem) for file in report.files] == [False, False, True, False, True]
    assert report.summary.files_not_audited == 2


@pytest.mark.parametrize("own", [True, False])
def test_a_file_that_kills_its_worker_costs_only_itself(folder, monkeypatch, own):
    def reduce(self):
        fields = {name: getattr(self, name) for name in self.__struct_fields__}
        return (os._exit, (9,)) if self.setups[0].path.name == "1.dfy" else (partial(Task, **fields), ())

    monkeypatch.setattr(Task, "__reduce__", reduce)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        report = audit_paths([folder], QUICK, executor=None if own else executor, jobs=1)
    assert [bool(file.problem) for file in report.files] == [False, True, False, False]


@pytest.mark.parametrize("options", [Options(spec="nowhere.dfy"), Options(examples="nowhere")])
def test_wrong_options(folder, options):
    with pytest.raises(UsageError, match="nowhere"):
        audit_paths([folder], options)


def test_a_wrong_path(folder):
    with pytest.raises(UsageError, match="nowhere"):
        audit_paths([folder / "nowhere.dfy"], QUICK)


def test_a_wrong_project_among_the_libraries(write):
    write("library/dfyconfig.toml", "not toml")
    write("main/dfyconfig.toml", 'options.library = ["../library/dfyconfig.toml"]')
    with pytest.raises(UsageError, match="library"):
        audit_paths([write("main/a.dfy", program(1))], QUICK)


def test_without_dafny_the_other_layers_are_still_judged(tmp_path):
    report = audit_text(program(1), Options(dafny=str(tmp_path / "no-dafny")))
    assert "no-dafny" in report.problem
    assert (report.declarations[0].verified, report.declarations[0].bound) == ("not-run", "inline")


def test_a_cached_report_loads_no_analysis(folder):
    script = "import dfyaudit, sys; dfyaudit.audit_paths([sys.argv[1]], dfyaudit.Options(verify=False));"
    script += "print(sorted({'z3', 'dfyaudit.audit.pipeline'} & sys.modules.keys()))"
    audit_paths([folder], Options(verify=False))
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True).strip() == "[]"


def test_workers_run_neither_the_script_again_nor_the_working_folder(folder, tmp_path_factory):
    (folder / "multiprocessing.py").write_text("open('was-run', 'w')")
    script = tmp_path_factory.mktemp("script") / "unguarded.py"
    script.write_text(
        "import os, dfyaudit\nprint('once')\n"
        "report = dfyaudit.audit_paths(['.'], dfyaudit.Options(verify=False), jobs=2)\n"
        "print(report.summary.audited, __spec__, os.environ.get('PYTHONSAFEPATH') or None)"
    )
    environment = os.environ | {"PYTHONSAFEPATH": ""}
    said = subprocess.check_output([sys.executable, script], cwd=folder, env=environment, text=True, timeout=120)
    assert said.split() == ["once", "4", "None", "None"]
    assert not (folder / "was-run").exists()
