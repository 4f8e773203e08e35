import asyncio
import os
import time
from functools import partial

import pytest

from dfyaudit.lsp.worker import Worker, WorkerFailed


@pytest.fixture
def worker():
    worker = Worker(limit=None)
    yield worker
    worker.stop()


async def test_a_job_that_kills_its_process_costs_only_that_job(worker):
    with pytest.raises(WorkerFailed, match="died"):
        await worker.run(partial(os._exit, 1))
    pid = await worker.run(os.getpid)
    with pytest.raises(ValueError, match="invalid literal"):
        await worker.run(partial(int, "x"))
    assert await worker.run(os.getpid) == pid


async def test_a_job_that_ignores_its_cancellation_is_killed(worker):
    pid = await worker.run(os.getpid)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(worker.run(partial(time.sleep, 600)), 0.5)
    assert await worker.run(os.getpid) != pid


async def test_a_job_that_passes_the_limit_fails():
    with pytest.raises(WorkerFailed, match="more than 1 seconds"):
        await Worker(limit=1).run(partial(time.sleep, 600))
