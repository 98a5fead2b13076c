"""What the checks share. The binary is the script's first argument."""

import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

Subject = TypeVar("Subject")


class Workplace:
    """A folder in which Rowhouse runs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, command: str, text: str = "") -> str:
        arguments = [str(Path(sys.argv[1]).resolve()), *command.split()]
        done = subprocess.run(
            arguments, cwd=self.folder, input=text, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return done.stdout


def check_all(
    makers: Mapping[str, Callable[[Path], Subject]], checks: Sequence[Callable[[Subject], None]]
) -> None:
    """Makes each subject in a new folder, puts it to every check, and exits with the verdict."""
    failed = 0
    for name, make in makers.items():
        with tempfile.TemporaryDirectory() as folder:
            subject = make(Path(folder))
            for check in checks:
                try:
                    check(subject)
                except Exception:
                    failed += 1
                    print(f"FAILED: {name}: {check.__name__}\n{traceback.format_exc()}")
    print(f"{len(makers) * len(checks) - failed} checks passed, {failed} failed")
    sys.exit(failed > 0)
