#!/usr/bin/env python3
"""Measures a round of FedAvg on MNIST under `simulate`, beside PyTorch and with secure aggregation.

The job is mlp on 100 clients, with a cohort of 10, one local epoch and batches of 10. Evaluation
and start-up are left out: Rowhouse is charged the CPU time by which a long run without test data
exceeds a run of one round.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from rounds import hardware, measure, new_parser, positive

JOB = "--strategy=fedavg --trainers=100 --cohort=10 --batch_size=10 --base_lr=0.1"


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("mnist", type=Path, help="a folder with MNIST's four gzipped files")
    parser.add_argument("--python", default="python3", help="an interpreter that has PyTorch")
    parser.add_argument("--length", type=positive, default=25, help="federated rounds in a run")
    options = parser.parse_args()
    os.sched_setaffinity(0, {options.core})

    def cpu_seconds(rounds: int, flags: tuple[str, ...]) -> float:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for file in options.mnist.glob("train-*"):
                (folder / file.name).symlink_to(file.resolve())
            summary = folder / "out/summary.json"
            places = [
                f"--data_dir={folder}",
                f"--model_dir={summary.parent}",
                f"--summary={summary}",
            ]
            command = [options.rowhouse, "simulate", *JOB.split(), f"--rounds={rounds}"]
            subprocess.run([*command, *places, *flags], check=True, capture_output=True)
            return float(json.loads(summary.read_text())["cpu_seconds"])

    def ours(*flags: str) -> float:
        extra = cpu_seconds(options.length + 1, flags) - cpu_seconds(1, flags)
        return extra / int(options.length)

    def theirs() -> float:
        script = Path(__file__).with_name("torch_fedavg.py")
        command = [options.python, script, options.mnist, str(options.length)]
        return float(subprocess.check_output(command, text=True).split()[0])

    sides = {"PyTorch": theirs, "plain": ours, "secure": lambda: ours("--secure_aggregation")}
    runs = measure(sides, options.rounds)
    print(f"{hardware()}.")
    for name, seconds in runs.items():
        print(f"{name}: {1000 * median(seconds):.1f} ms of CPU a round")
    for name in ("PyTorch", "secure"):
        ratios = (a / b for a, b in zip(runs[name], runs["plain"], strict=True))
        print(f"{name} over plain: {median(ratios):.2f}")


if __name__ == "__main__":
    main()
