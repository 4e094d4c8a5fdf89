"""Predicts the time of a step on several GPUs from what the ranks count.

It runs a workload of plain.br once alone, for its time, and twice on each number of ranks, for the
messages of a step. The ranks may share one device, since their times are not used.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
from typing import NamedTuple

ROUNDS = 11
"""Those of timing.h."""


class Traffic(NamedTuple):
    """Of the rank that sends most."""

    rounds: float
    messages: float
    sent: float
    overlapped: float


def count(command: list[str], ranks: int, steps: int) -> Traffic:
    report = subprocess.run(
        ["mpirun", "--oversubscribe", "-n", str(ranks), *command, str(steps)],
        env={**os.environ, "BRT_DISTRIBUTE": "1", "BRT_PROFILE": "1", "BRT_OPT": "2"},
        check=True,
        capture_output=True,
        text=True,
    ).stderr.partition("communication among")[2]
    purposes, _, by_rank = report.partition("bytes held")
    rows = re.findall(r"^ +\d+ +(\d+) +(\d+) +\d+ +\d+\.\d", by_rank, re.MULTILINE)
    sent, messages = max((int(sent), int(messages)) for messages, sent in rows)
    rounds = sum(int(times) for times in re.findall(r"^ +(\d+) +\d+ +\d+ ", purposes, re.MULTILINE))
    return Traffic(rounds, messages, sent, int(re.findall(r"(\d+) +launches whose", purposes)[0]))


def count_one_step(command: list[str], ranks: int, steps: int) -> Traffic:
    few, many = count(command, ranks, steps), count(command, ranks, 2 * steps)
    return Traffic(*((more - less) / (ROUNDS * steps) for less, more in zip(few, many)))


def seconds_of(step: Traffic, alone: float, ranks: int, machine: argparse.Namespace) -> float:
    """Only the network hides behind the interior. The copies stand in the device's queue."""
    work = alone / ranks
    copies = step.rounds * machine.round_us * 1e-6 + 2 * step.sent / (machine.bus_gbs * 1e9)
    network = step.messages * machine.message_us * 1e-6 + step.sent / (machine.network_gbs * 1e9)
    return float(copies + (max(work, network) if step.overlapped else work + network))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of brook-ranks-plain")
    parser.add_argument("workload", choices=["stencil", "cg", "nbody"])
    parser.add_argument("size")
    parser.add_argument("--steps", type=int, default=1, help="in each round")
    parser.add_argument("--ranks", type=int, nargs="+", default=[8, 64])
    parser.add_argument("--round-us", type=float, default=100, help="a round's waits and launches")
    parser.add_argument("--message-us", type=float, default=2)
    parser.add_argument("--bus-gbs", type=float, default=10, help="between host and device")
    parser.add_argument("--network-gbs", type=float, default=25, help="for each GPU")
    options = parser.parse_args()

    command = [options.program, options.workload, options.size]
    printed = subprocess.check_output(
        [*command, str(4 * options.steps)], env={**os.environ, "BRT_OPT": "2"}, text=True
    )
    alone = float(printed.split()[0]) / 1e3
    print(f"{options.workload} {options.size}: a step takes {alone * 1e3:.3f} ms on one device")
    for ranks in options.ranks:
        step = count_one_step(command, ranks, options.steps)
        seconds = seconds_of(step, alone, ranks, options)
        print(
            f"  {ranks} ranks: {step.rounds:.1f} rounds, {step.messages:.0f} messages and "
            f"{step.sent:.0f} bytes from one rank; predicted {seconds * 1e3:.3f} ms, "
            f"{alone / seconds:.1f} times as fast"
        )


if __name__ == "__main__":
    main()
