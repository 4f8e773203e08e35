"""The installed server, driven over stdio. It reads plain JSON, so that the client's own time hardly counts."""

import subprocess
import time
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from threading import Thread

import msgspec
import psutil
from bench import DFYAUDIT

_PATIENCE_SECONDS = 300
_IDLE_SECONDS = 0.3


class Session:
    """Each `until_` method skips messages up to the one that it waits for, and returns the seconds since `start`."""

    def __init__(self, bench, folder, *, verify, cache=None):
        self._process = subprocess.Popen(
            [DFYAUDIT, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=bench.environment(cache)
        )
        self._arrivals, self._numbers, self._versions = SimpleQueue(), count(1), {}
        self.diagnostics = {}
        self.start = time.perf_counter()
        """When the last text, save or request was sent."""
        Thread(target=self._read, daemon=True).start()
        capabilities = {"window": {"workDoneProgress": True}}
        options = {"verify": verify}
        self.request("initialize", rootUri=folder.as_uri(), capabilities=capabilities, initializationOptions=options)
        self._send(method="initialized", params={})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.request("shutdown")
        self._send(method="exit")
        self._process.wait()

    def open(self, path, text):
        self._notify("didOpen", {**self._next_version(path), "languageId": "dafny", "text": text})

    def edit(self, file):
        self.change(file.path, file.text)

    def change(self, path, text):
        self._notify("didChange", self._next_version(path), contentChanges=[{"text": text}])

    def save(self, file):
        self._notify("didSave", {"uri": file.saved().path.as_uri()})

    def close(self, path):
        self._notify("didClose", {"uri": path.as_uri()})

    def hover(self, file, method):
        line = file.line_of(method)
        position = {"line": line, "character": len("  method ")}
        seconds, hover = self.request("textDocument/hover", textDocument={"uri": file.path.as_uri()}, position=position)
        return seconds, hover["contents"]["value"]

    def fixes(self, file, diagnostic):
        document, context = {"uri": file.path.as_uri()}, {"diagnostics": [diagnostic]}
        return self.request(
            "textDocument/codeAction", textDocument=document, range=diagnostic["range"], context=context
        )

    def request(self, method, **params):
        """The seconds that it took, and the result."""
        number, self.start = next(self._numbers), time.perf_counter()
        self._send(id=number, method=method, params=params or None)
        seconds, answer = self._until(lambda message: message.get("id") == number and "method" not in message)
        return seconds, answer["result"]

    def until_diagnostics(self, path, wanted=lambda diagnostics: True):
        def arrived(message):
            params = message["params"] if message.get("method") == "textDocument/publishDiagnostics" else {}
            return params.get("version") == self._versions[path] and wanted(params["diagnostics"])

        return self._until(arrived)[0]

    def until_progress(self, kind):
        """`kind` is "begin" or "end", of a verification."""
        return self._until(lambda message: _progress(message) == kind)[0]

    def until_idle(self):
        while self.cpu_during(_IDLE_SECONDS) > 0.01:
            pass

    def cpu_during(self, seconds):
        before = self._cpu()
        time.sleep(seconds)
        return abs(self._cpu() - before)

    def megabytes(self):
        """Resident in the server and its workers, so a library that they share counts once for each."""
        server = psutil.Process(self._process.pid)
        return sum(process.memory_info().rss for process in (server, *server.children())) / 1e6

    def dafny_seconds(self):
        """The processor time of the workers' finished children, which only a run of Dafny adds to."""
        return sum(sum(process.cpu_times()[2:4]) for process in self._family())

    def _cpu(self):
        total = 0
        for process in self._family():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:2])
        return total

    def _family(self):
        server = psutil.Process(self._process.pid)
        return [server, *server.children(recursive=True)]

    def _next_version(self, path):
        self._versions[path] = next(self._numbers)
        return {"uri": path.as_uri(), "version": self._versions[path]}

    def _notify(self, event, document, **params):
        self.start = time.perf_counter()
        self._send(method=f"textDocument/{event}", params={"textDocument": document, **params})

    def _send(self, **message):
        body = msgspec.json.encode({"jsonrpc": "2.0", **message})
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()

    def _until(self, wanted):
        while True:
            arrival, message = self._arrivals.get(timeout=_PATIENCE_SECONDS)
            if message is None:
                raise RuntimeError("the server ended")
            if "method" in message and "id" in message:
                self._send(id=message["id"], result=None)
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
            if wanted(message):
                return arrival - self.start, message

    def _read(self):
        with self._process.stdout as stream:
            while header := stream.readline():
                while stream.readline().strip():
                    pass
                body = stream.read(int(header.removeprefix(b"Content-Length:")))
                self._arrivals.put((time.perf_counter(), msgspec.json.decode(body)))
        self._arrivals.put((0, None))


def _progress(message):
    return message["params"]["value"]["kind"] if message.get("method") == "$/progress" else None
