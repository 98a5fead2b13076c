"""Unpacks Debian's packages of WordNet and Fashion-MNIST, on any Linux and without root.

Usage: fetch_data.py ROOT VARIABLE...

Each environment variable names the folder of a data set. One that is there already is left alone.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from http.client import HTTPException
from pathlib import Path

MIRROR = os.environ.get("DEBIAN_MIRROR", "http://deb.debian.org/debian")
# For each variable, the package's file and its SHA-256.
PACKAGES = {
    "WNSEARCHDIR": (
        "w/wordnet/wordnet-base_3.0-39_all.deb",
        "f4f96d4d5d19061916c66cbb889a0119e6a46f9655051f5fd42b7317e46ce4db",
    ),
    "FASHION_MNIST_DIR": (
        "d/dataset-fashion-mnist/dataset-fashion-mnist_0.0~git20200523.55506a9-1_all.deb",
        "39e172fe32dd318ebb3e512220c3beea2fa47d7e20bab348fb4e0922d6beefc0",
    ),
}


def download(variable: str) -> bytes:
    file, sha256 = PACKAGES[variable]
    url = f"{MIRROR}/pool/main/{file}"
    try:
        with urllib.request.urlopen(url, timeout=60) as reply:
            package: bytes = reply.read()
        if hashlib.sha256(package).hexdigest() != sha256:
            raise ValueError("its checksum is wrong")
    except (OSError, ValueError, HTTPException) as error:
        sys.exit(
            f"Could not fetch {url}: {error}\n"
            f"Set DEBIAN_MIRROR to another mirror, or {variable} to a copy of the data."
        )
    return package


def unpack(package: bytes, root: Path, folder: Path) -> None:
    """Makes `folder`, which lies where the package would put it if `root` were /."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root) as scratch:
        Path(scratch, "package.deb").write_bytes(package)
        subprocess.run(["ar", "x", "package.deb"], cwd=scratch, check=True)
        shutil.unpack_archive(Path(scratch, "data.tar.xz"), scratch, filter="tar")
        Path(scratch, folder.relative_to(root)).rename(folder)


def main() -> None:
    root = Path(sys.argv[1])
    for variable in sys.argv[2:]:
        folder = Path(os.environ[variable])
        if folder.is_dir():
            continue
        try:
            unpack(download(variable), root, folder)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"Could not write {folder}: {error}")


if __name__ == "__main__":
    main()
