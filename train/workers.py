"""Generates examples in parallel, with one worker process for each core."""

import multiprocessing
import os
from collections.abc import Callable

from train.dataset import DataConfig
from train.picture import Array, Example
from train.sampling import Random

# Makes a random picture, runs the kernels on it with the given weights, and returns its examples.
ExampleMaker = Callable[[DataConfig, Array, Random], list[Example]]

_WORKER_ENVIRONMENT = {
    # The workers already occupy every core, so libraries must not start threads of their own.
    "POCL_MAX_PTHREAD_COUNT": "1",
    "POCL_CPU_MAX_CU_COUNT": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    # Make malloc reuse large blocks. Otherwise each picture's arrays cost a page fault per page.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}

# Each worker's job is set once, so that the config and the weights are not sent with every task.
_job: Callable[[int], list[Example]]


def _start_worker(config: DataConfig, maker: ExampleMaker, weights: Array) -> None:
    def job(number: int) -> list[Example]:
        return maker(config, weights, Random(config.seed, config.dot, number))

    global _job
    _job = job
    os.nice(10)


def _run_job(number: int) -> list[Example]:
    return _job(number)


def generate_examples(
    config: DataConfig, maker: ExampleMaker, weights: Array, numbers: range
) -> list[Example]:
    """Calls `maker` for each picture number, and returns all the examples in that order.

    A picture depends only on the config and its number, and not on the number of cores.
    """
    os.environ |= _WORKER_ENVIRONMENT
    context = multiprocessing.get_context("spawn")
    with context.Pool(None, _start_worker, (config, maker, weights)) as pool:
        results = pool.imap(_run_job, numbers, chunksize=50)
        return [example for examples in results for example in examples]
