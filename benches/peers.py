#!/usr/bin/env python3
"""Times Nearwalk beside the peers that install as Python packages, on the same data, and checks their answers.

Figures are medians in ms after a warm-up, with the index build included and with input and output on the device.
"nearwalk" is the command, a new process for each run, so it pays for first allocations and launches every time.
"nearwalk bench" is warm, as the peers are, on another draw of the same cloud. A percentage is the share of 1,000
queries that got a wrong set of neighbours, where there were any. Needs NumPy, and 14 GB in the temporary folder
for all rows.
"""

import argparse
import dataclasses
import importlib.metadata
import importlib.util
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from adapters import PEERS
from workloads import WORKS, WRONG, Answer, Array, Work, check, input_files, upstream_for

#: The median `ms` of checked `runs`, with `wrong_sets` for features, or an `error` in words.
Result = dict[str, Any]


def peer_runs(name: str, work: Work, files: tuple[Path, Path], repeats: int, pipe: Connection) -> None:
    """Sends the warm-up's verdict, and then the time of each run."""
    points, queries = map(np.load, files)
    call = PEERS[name].prepare(work, points, queries)
    pipe.send(check(work, points, queries, call(), lists_itself=True))
    for _ in range(repeats):
        start = time.perf_counter()
        answer = call()
        pipe.send((time.perf_counter() - start) * 1e3)
        del answer


def time_peer(name: str, work: Work, files: tuple[Path, Path], options: argparse.Namespace) -> Result:
    """A process of its own can be cut off, and gives its GPU memory back."""
    processes = multiprocessing.get_context("spawn")
    receiver, sender = processes.Pipe(duplex=False)
    process = processes.Process(target=peer_runs, args=(name, work, files, options.repeats, sender))
    process.start()
    sender.close()
    deadline, error = time.monotonic() + options.limit, f"cut off at {options.limit:g} s"
    messages: list[Any] = []
    try:
        while len(messages) <= options.repeats and receiver.poll(max(0, deadline - time.monotonic())):
            messages.append(receiver.recv())
    except EOFError:
        return {"error": "failed"}
    finally:
        process.kill()
        process.join()
    verdict: Result = messages[0] if messages else {}
    if "error" in verdict or not messages[1:]:
        return {"error": error} | verdict
    return {"ms": statistics.median(messages[1:]), "runs": len(messages) - 1} | verdict


def nearwalk(options: argparse.Namespace, *words: object) -> Any:
    line = [options.binary, *map(str, words), "--device", options.device, "--json"]
    done = subprocess.run(line, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"nearwalk {words[0]} ended with status {done.returncode}")
    return json.loads(done.stdout)


def command_words(work: Work, files: tuple[Path, Path]) -> Iterator[object]:
    if work.command == "distance":
        upstream = files[0].with_name("upstream.npy")
        np.save(upstream, upstream_for(work.size))
        yield from ("distance", *files, "--op", work.metric, "--grad", upstream)
        return
    words: dict[str, list[object]] = {
        "knn": ["-k", work.count],
        "nearest": [],
        "radius": ["-r", work.radius, "--max", work.count],
        "sample": ["-n", work.count],
    }
    yield from (work.command, files[0], *words[work.command], "--metric", work.metric)
    if work.has_queries:
        yield from ("--queries", files[1])
    if work.clouds > 1:
        splits = files[0].with_name("splits.npy")
        np.save(splits, np.arange(work.clouds + 1) * work.size)
        yield from ("--splits", splits)


def read_answer(work: Work, path: Path) -> Answer:
    with np.load(path) as arrays:
        if work.command == "distance":
            parts = [arrays[name] for name in ("values", "grad_a", "grad_b")]
            return lambda row: np.hstack([part[row] for part in parts])
        indices: Array = arrays["indices"]
        if work.command == "radius":
            return np.split(indices, arrays["offsets"][1:-1]).__getitem__
    rows = indices.reshape(work.clouds, -1) if work.command == "sample" else indices
    return lambda row: np.ravel(rows[row])


def time_command(work: Work, files: tuple[Path, Path], options: argparse.Namespace) -> Result:
    output = files[0].with_name("result.npz")
    words = [*command_words(work, files), "-o", output]
    deadline = time.monotonic() + options.limit
    nearwalk(options, *words)
    verdict = check(work, np.load(files[0]), np.load(files[1]), read_answer(work, output), lists_itself=False)
    if any(verdict.values()):
        return verdict | {"error": WRONG}
    runs: list[dict[str, float]] = []
    while not runs or (len(runs) < options.repeats and time.monotonic() < deadline):
        output.unlink()
        runs.append(nearwalk(options, *words)["timings_ms"])
    output.unlink()
    times = [run["build"] + run["query"] if options.device == "cuda" else run["compute"] for run in runs]
    middle = statistics.median_high(times)
    return {"ms": middle, "runs": len(runs), "timings_ms": runs[times.index(middle)]} | verdict


def time_work(work: Work, folder: Path, peers: list[str], options: argparse.Namespace) -> dict[str, Result]:
    files = input_files(work, folder)
    results = {"nearwalk": time_command(work, files, options)}
    if options.shrink == 1 and work.name in nearwalk(options, "bench", "--list")["benchmarks"]:
        found = nearwalk(options, "bench", work.name, "--repeats", options.repeats)["benchmarks"]
        [warm] = (benchmark for benchmark in found if benchmark["name"] == work.name)
        results["nearwalk bench"] = {"ms": warm["device_ms"], "runs": options.repeats}
    return results | {name: time_peer(name, work, files, options) for name in peers if PEERS[name].can_do(work)}


def installed_peers(options: argparse.Namespace) -> dict[str, str]:
    """The chosen peers of this device that are there, with their versions."""
    packages, versions = importlib.metadata.packages_distributions(), {}
    for name in options.peers:
        if PEERS[name].device != options.device:
            continue
        if importlib.util.find_spec(name) is None:
            print(f"Skipped {name}: it is not installed")
        else:
            versions[name] = importlib.metadata.version(packages.get(name, [name])[0])
    return versions


def hardware(device: str) -> str:
    if device == "cuda":
        with suppress(FileNotFoundError):
            query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
            return subprocess.check_output(query, text=True).splitlines()[0]
        return "an NVIDIA GPU"
    return f"{len(os.sched_getaffinity(0)) if sys.platform == 'linux' else os.cpu_count()} CPU threads"


def print_line(name: str, cells: list[str]) -> None:
    print(f"{name:<36}" + "".join(f"{cell:>18}" for cell in cells), flush=True)


def cell(result: Result | None) -> str:
    if result is None:
        return "-"
    share = f" ({result['wrong_sets']:.1%})" if result.get("wrong_sets") else ""
    return (result.get("error") or f"{result['ms']:,.2f}") + share


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="rows: " + " ".join(work.name for work in WORKS))
    parser.add_argument("binary", help="the nearwalk program")
    parser.add_argument("rows", nargs="*", help="run the rows whose names contain any of these (default: all)")
    parser.add_argument("--device", choices=("cpu", "cuda"), required=True)
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each (default: 5)")
    parser.add_argument("--limit", type=float, default=60, help="seconds for each peer on each row (default: 60)")
    parser.add_argument("--shrink", type=int, default=1, help="divide the clouds' sizes by this, for a trial")
    parser.add_argument("--json", type=Path, help="write the JSON here after every row, instead of printing it")
    options = parser.parse_args()
    if min(options.repeats, options.shrink) < 1:
        parser.error("--repeats and --shrink must be at least 1")
    for part in options.rows:
        if not any(part in work.name for work in WORKS):
            parser.error(f"no row has {part} in its name; --help lists them")
    return options


def main() -> int:
    options = parse_options()
    versions, rows = installed_peers(options), list[dict[str, Any]]()
    report = {"hardware": hardware(options.device), "shrink": options.shrink, "versions": versions, "rows": rows}
    columns = ["nearwalk", "nearwalk bench", *versions]
    print(report["hardware"], f"(clouds shrunk {options.shrink} times)" if options.shrink > 1 else "")
    print_line("ms", columns)
    with tempfile.TemporaryDirectory() as folder:
        for work in WORKS:
            if any(part in work.name for part in options.rows or [""]):
                sized = dataclasses.replace(work, size=max(work.size // options.shrink, work.count + 1))
                results = time_work(sized, Path(folder), list(versions), options)
                rows.append({"name": work.name, "points": sized.size * sized.clouds, "results": results})
                print_line(work.name, [cell(results.get(column)) for column in columns])
                if options.json:
                    options.json.write_text(json.dumps(report, indent=1) + "\n")
    if not options.json:
        print(json.dumps(report))
    return int(any(result.get("error") in (WRONG, "failed") for row in rows for result in row["results"].values()))


if __name__ == "__main__":
    sys.exit(main())
