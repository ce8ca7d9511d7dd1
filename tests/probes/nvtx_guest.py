"""Runs two phases in NVTX ranges, and prints their edges in monotonic nanoseconds."""

import time

import nvtx


def run_phase() -> None:
    print(time.monotonic_ns())
    time.sleep(1.5)
    print(time.monotonic_ns())


@nvtx.annotate("first", domain="training", color="blue")
def first() -> None:
    run_phase()


first()
second = nvtx.start_range("second")
run_phase()
nvtx.end_range(second)
