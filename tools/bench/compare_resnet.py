#!/usr/bin/env python3
"""Measures how many images a second resnet18 trains on, beside PyTorch on the same cores.

Both sides take batches of 64 with momentum, and are timed by the wall clock. Rowhouse is charged
for its whole pass, with the first step, in which it compiles its kernels. PyTorch first gets two
steps that are not timed.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from rounds import hardware, measure, new_parser, positive

JOB = (
    "--network=resnet18 --batch_size=64 --optimizer=momentum --base_lr=0.02 --pass_num=1 "
    "--augment=false"
)
BATCH_BYTES = 64 * 3073


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("cifar", type=Path, help="a folder with CIFAR-10's data_batch_1.bin")
    parser.add_argument("--python", default="python3", help="an interpreter that has PyTorch")
    parser.add_argument("--steps", type=positive, default=10, help="timed in a run")
    parser.add_argument("--threads", type=positive, default=2, help="on cores from --core down")
    options = parser.parse_args()
    cores = sorted(core for core in os.sched_getaffinity(0) if core <= options.core)
    if len(cores) < options.threads:
        parser.error(f"--threads: there are only {len(cores)} cores up to --core")
    os.sched_setaffinity(0, cores[-options.threads :])

    with tempfile.TemporaryDirectory() as name:
        file = Path(name) / "data_batch_1.bin"
        file.write_bytes((options.cifar / file.name).read_bytes()[: options.steps * BATCH_BYTES])

        def ours() -> float:
            summary = file.with_name("summary.json")
            places = [f"--data_dir={file}", f"--model_dir={name}/model", f"--summary={summary}"]
            command = [options.rowhouse, "train", *JOB.split(), f"--threads={options.threads}"]
            subprocess.run([*command, *places], check=True, capture_output=True)
            facts = json.loads(summary.read_text())
            return float(facts["examples"] / facts["train_seconds"])

        def theirs() -> float:
            script = Path(__file__).with_name("torch_resnet.py")
            command = [options.python, script, file, str(options.threads)]
            return float(subprocess.check_output(command, text=True))

        runs = measure({"PyTorch": theirs, "Rowhouse": ours}, options.rounds)
    print(f"{hardware()}; threads: {options.threads}.")
    for side, rates in runs.items():
        print(f"{side}: {median(rates):.0f} images a second")
    ratios = (a / b for a, b in zip(runs["Rowhouse"], runs["PyTorch"], strict=True))
    print(f"Rowhouse over PyTorch: {median(ratios):.2f}")


if __name__ == "__main__":
    main()
