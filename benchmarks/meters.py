"""Measuring time and memory."""

import os
import sys
import threading
import time
import tracemalloc
from contextlib import suppress
from statistics import median

import psutil

MEMORY_CAP = 8e9  # bytes
REPEATS, SECONDS = (3, 200), 2  # the least and most turns each, and the time to fill with them
SLOW = 20  # seconds. A call that takes longer is made only once.
BEHIND = 1  # So is a peer that takes this many seconds more than twice the fastest peer's time.


def watched(call, *, cap=900, children=False):
    """Call once. Return the answer, the seconds, and the most by which resident memory rose.

    The process ends if the call takes over `cap` seconds, or the memory passes its cap.
    """
    before = peak = _resident(children)
    done = threading.Event()

    def watch():
        nonlocal peak
        while not done.wait(0.02 if children else 0.002):
            peak = max(peak, _resident(children))
            if peak > MEMORY_CAP or time.perf_counter() - start > cap:
                print(f"Stopped at {cap} s or {MEMORY_CAP / 1e9:g} GB.", file=sys.stderr)
                os._exit(1)

    start = time.perf_counter()
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        answer, seconds = call(), time.perf_counter() - start
    finally:
        done.set()
        watcher.join()
    return answer, seconds, max(peak, _resident(children)) - before


def race(ours, peers, check, rest=0):
    """Return each call's median seconds and peak bytes. `check` is given each round's answers.

    The first round measures memory and warms up. Then the calls take turns, so that a change in
    the machine's load falls on all of them alike. Each turn follows a `rest`, in seconds.
    """
    calls = {"ours": ours} | peers
    first = {name: watched(call, children=True) for name, call in calls.items()}
    answers = {name: answer for name, (answer, _, _) in first.items()}
    check(answers)
    behind = BEHIND + 2 * min((first[name][1] for name in peers), default=0)
    limits = {"ours": SLOW} | dict.fromkeys(peers, min(SLOW, behind))
    times = {name: [] for name, (_, seconds, _) in first.items() if seconds < limits[name]}
    for turn in range(REPEATS[1]):
        if not times or (turn >= REPEATS[0] and sum(map(sum, times.values())) > SECONDS):
            break
        for name in times:
            time.sleep(rest)
            start = time.perf_counter()
            answers[name] = calls[name]()
            times[name].append(time.perf_counter() - start)
        check(answers)
    traced = {name: _traced(calls[name]) for name in times if median(times[name]) < 0.5}
    return {
        name: (median(times.get(name, [seconds])), max(memory, traced.get(name, 0)))
        for name, (_, seconds, memory) in first.items()
    }


def _traced(call):
    """The most that Python and NumPy allocate. A short call may reuse memory already resident."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _resident(children):
    process = psutil.Process()
    total = process.memory_info().rss
    for child in process.children(recursive=True) if children else []:
        with suppress(psutil.NoSuchProcess):
            total += child.memory_info().rss
    return total
