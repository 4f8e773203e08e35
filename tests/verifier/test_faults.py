"""Whatever a broken Dafny does, it gives no pass and leaves no process."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import psutil
import pytest

from dfyaudit.verifier import Request, find_dafny, process, stalling, verify

TEXT = "lemma L() ensures false {}\n"
REQUEST = Request(texts={"a.dfy": TEXT}, roots=("a.dfy",))

CLEAN = "print('Dafny program verifier finished with 0 verified, 0 errors')\n"
FAILED = "print('Dafny program verifier finished with 0 verified, 1 error')\n"
BUSY = "import time\nwhile time.process_time() < 0.8: pass"


def log(*outcomes):
    results = [{"name": "L (correctness)", "outcome": outcome} for outcome in outcomes]
    return f"json.dump({ {'verificationResults': results} }, open('log.json', 'w'))\n"


def error(message, start, end=None, related=()):
    """As Dafny 4.5 to 4.10 write it."""
    positions = {"start": start} | ({"end": end} if end else {})
    where = {key: {"pos": 0, "line": line, "character": column} for key, (line, column) in positions.items()}
    location = {"filename": "0.dfy", "uri": "file:///tmp/x/0.dfy", "range": where}
    return {"location": location, "severity": 1, "message": message, "relatedInformation": list(related)}


def printing(diagnostic):
    return f"print(json.dumps({diagnostic}))\n"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("", "it printed nothing"),
        ("sys.exit('Unhandled exception. Boom\\n  at Main')", "(exit status 1): Unhandled exception. Boom."),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("sys.stdout.buffer.write(b'\\xff{\\n[1]\\n{\"location\": 3}')", "exit status 0"),
        (CLEAN, "exit status 0"),
        (log(), "exit status 0"),
        (CLEAN + "open('log.json', 'w').write('{\"verificationRes')", "exit status 0"),
        (CLEAN + log() + "sys.exit(4)", "exit status 4"),
        (CLEAN + log("Errors"), "exit status 0"),
        (FAILED + log(), "exit status 0"),
        (printing(error("Error: Z3 is not found", (0, -1))) + "sys.exit(4)", "Z3 is not found"),
    ],
)
def test_a_crash_is_no_pass(fake_dafny, body, said):
    result = verify(find_dafny(fake_dafny(body)), REQUEST)
    assert (result.status, result.outcome("L")) == ("crashed", None)
    assert said in result.problem


def test_a_solver_that_dies_after_an_honest_failure_proves_nothing_more(fake_dafny):
    body = printing(error("Error: the prover died", (2, 6))) + FAILED + log("Errors") + "sys.exit(4)"
    request = Request(texts={"a.dfy": TEXT + "lemma Next() ensures false {}"}, roots=("a.dfy",))
    result = verify(find_dafny(fake_dafny(body)), request)
    assert (result.status, result.outcome("Next")) == ("crashed", None)
    assert "the prover died" in result.problem


def test_the_json_of_older_versions(fake_dafny):
    related = error("Related location: this is the postcondition", (1, 10), (1, 18))
    body = "assert '--json-diagnostics' in sys.argv\n" + printing(error("Error: no proof", (1, 24), related=[related]))
    result = verify(find_dafny(fake_dafny(body + FAILED + log("Correct", "Errors") + "sys.exit(4)", "4.5.0")), REQUEST)
    (message,) = result.messages
    shown = [(TEXT[each.place.start : each.place.end], each.text) for each in (message, *message.related)]
    assert shown == [("{", "no proof"), ("ensures false", "this is the postcondition")]
    assert result.outcomes == {"L": "failed"}


def test_a_dafny_that_has_been_removed(fake_dafny):
    dafny = find_dafny(fake_dafny())
    Path(dafny.command[0]).unlink()
    assert "could not be started" in verify(dafny, REQUEST).problem


def test_endless_output_is_cut_off(fake_dafny, monkeypatch):
    monkeypatch.setattr(process, "MAX_OUTPUT_BYTES", 10_000)
    result = verify(find_dafny(fake_dafny("while True: print('x' * 999, flush=True); time.sleep(0.001)")), REQUEST)
    assert result.problem == "Dafny printed without end and was stopped."


def test_a_dafny_that_works_and_then_waits_for_ever(fake_dafny, monkeypatch):
    monkeypatch.setattr(stalling, "INTERVAL_SECONDS", 0.2)
    result = verify(find_dafny(fake_dafny("while time.process_time() < 0.6: pass\ntime.sleep(100)")), REQUEST)
    assert result.status == "hung"
    assert "stopped making progress" in result.problem


def test_a_client_that_only_waits_is_left_alone(fake_dafny, monkeypatch):
    monkeypatch.setattr(stalling, "INTERVAL_SECONDS", 0.02)
    assert verify(find_dafny(fake_dafny("time.sleep(0.2)\n" + CLEAN + log("Correct"))), REQUEST).status == "finished"


def with_a_solver_at_work(tmp_path, meanwhile):
    """A Dafny that proves L at once if it is asked for L alone, and otherwise waits for Hard."""
    (tmp_path / "z3").symlink_to(sys.executable)
    return f"""
import subprocess
if "--filter-symbol=L" not in sys.argv:
    print("Verified 1/2 symbols. Waiting for Hard to verify.", flush=True)
    solver = subprocess.Popen([{str(tmp_path / "z3")!r}, "-S", "-c", {BUSY!r}])
    {meanwhile}
{CLEAN}{log("Correct")}"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux names a process after a link")
@pytest.mark.parametrize(
    ("attribute", "meanwhile", "outcome"),
    [
        ("", "solver.wait()", "inconclusive"),
        (
            "",
            "while solver.poll() is None: print('Verified 1/9 of Hard: ...', flush=True); time.sleep(0.005)",
            "correct",
        ),
        ("{:timeLimit 60}", "solver.wait()", "correct"),
    ],
)
def test_a_solver_that_ignores_its_limit_costs_one_verdict(
    fake_dafny, tmp_path, monkeypatch, attribute, meanwhile, outcome
):
    monkeypatch.setattr(stalling, "INTERVAL_SECONDS", 0.05)
    monkeypatch.setattr(stalling, "_AT_WORK", 1000)
    request = Request(texts={"a.dfy": f"{TEXT}lemma {attribute} Hard() {{}}"}, roots=("a.dfy",), time_limit=0.2)
    result = verify(find_dafny(fake_dafny(with_a_solver_at_work(tmp_path, meanwhile))), request)
    assert result.outcomes == {"L": "correct", "Hard": outcome}
    assert len(result.messages) == (outcome == "inconclusive")


def eventually(condition):
    for _ in range(3000):
        if value := condition():
            return value
        time.sleep(0.01)
    pytest.fail("it never happened")


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Stubborn:
    """A Dafny that ignores polite signals and has a solver that does the same."""

    def __init__(self, fake_dafny, tmp_path, then="time.sleep(100)"):
        self.record = tmp_path / "record"
        self.command = fake_dafny(f"""
            import signal
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            if not (solver := os.fork()):
                sys.exit(time.sleep(100))
            print(os.getpid(), solver, os.getcwd(), file=open('record', 'w'), flush=True)
            os.symlink(open('record').read().strip(), {str(self.record)!r})
            {then}
        """)

    def wait_until_started(self):
        eventually(self.record.is_symlink)

    def assert_nothing_is_left(self):
        dafny, solver, folder = str(self.record.readlink()).split(maxsplit=2)
        eventually(lambda: gone(int(dafny)) and gone(int(solver)) and not Path(folder).exists())


def test_the_deadline(fake_dafny, tmp_path, monkeypatch):
    stubborn = Stubborn(fake_dafny, tmp_path)
    dafny = find_dafny(stubborn.command)
    # The clock stands still until the solver is running, however busy the machine is.
    monkeypatch.setattr(process, "time", SimpleNamespace(monotonic=lambda: 1e6 * stubborn.record.is_symlink()))
    result = verify(dafny, REQUEST)
    assert (result.status, result.outcome("L")) == ("hung", None)
    stubborn.assert_nothing_is_left()


def test_cancelling_from_another_thread(fake_dafny, tmp_path):
    stubborn, cancel = Stubborn(fake_dafny, tmp_path), Event()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(verify, find_dafny(stubborn.command), REQUEST, cancel)
        stubborn.wait_until_started()
        cancel.set()
    assert running.result().status == "cancelled"
    stubborn.assert_nothing_is_left()


def test_a_solver_that_dafny_leaks(fake_dafny, tmp_path):
    stubborn = Stubborn(fake_dafny, tmp_path, then="")
    verify(find_dafny(stubborn.command), REQUEST)
    stubborn.assert_nothing_is_left()


def test_being_killed_ourselves(fake_dafny, tmp_path):
    stubborn = Stubborn(fake_dafny, tmp_path)
    script = f"from dfyaudit.verifier import *; verify(find_dafny({stubborn.command!r}), {REQUEST!r})"
    with subprocess.Popen([sys.executable, "-c", script]) as server:
        stubborn.wait_until_started()
        server.kill()
    stubborn.assert_nothing_is_left()


@pytest.mark.parametrize(
    ("attribute", "version", "refused"),
    [
        ("{:ignore}", "4.5.0", True),
        ("{:inline 1}", "4.11.0", False),
        ("{: inline 1}", "2.3.0", True),
        ("{:/**/ignore}", "2.3.0", True),
        ("{:inlined}", "2.3.0", False),
    ],
)
def test_attributes_that_give_orders_to_the_prover(fake_dafny, attribute, version, refused):
    request = Request(texts={"a.dfy": f"\nlemma {attribute} L() ensures false {{}}"}, roots=("a.dfy",))
    result = verify(find_dafny(fake_dafny(version=version)), request)
    assert (result.status == "unsupported" and "line 2 of a.dfy" in result.problem) == refused
