"""The build backend (PEP 517): Bazel builds, and auditwheel bundles the shared libraries."""

import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parents[2]
# A header of each library that is compiled in, and so needs its notice too.
HEADERS = (
    "eigen3/Eigen/Core",
    "event2/http.h",
    "flatbuffers/flatbuffers.h",
    "nlohmann/json.hpp",
    "zmq.hpp",
)


def _output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _version() -> str:
    return str(re.findall(r'kVersion = "(.+)"', (ROOT / "tools/cli/version.h").read_text())[0])


def _metadata() -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {_version()}",
        f"Summary: {project['description']}",
        f"License-Expression: {project['license']}",
        f"Requires-Python: {project['requires-python']}",
        "Description-Content-Type: text/markdown",
        *(f"Requires-Dist: {need}" for need in project["dependencies"]),
    ]
    for extra, needs in project["optional-dependencies"].items():
        lines += [
            f"Provides-Extra: {extra}",
            *(f'Requires-Dist: {need}; extra == "{extra}"' for need in needs),
        ]
    return "\n".join([*lines, "", (ROOT / project["readme"]).read_text(encoding="utf-8")])


def _lay_out(folder: Path, programs: list[Path]) -> None:
    command, library = programs
    name = f"rowhouse-{_version()}"
    shutil.copytree(
        ROOT / "tools/python/rowhouse",
        folder / "rowhouse",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for source, place in (command, f"{name}.data/scripts"), (library, "rowhouse"):
        (folder / place).mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / place)
    info = folder / f"{name}.dist-info"
    (info / "licenses").mkdir(parents=True)
    shutil.copy(ROOT / "LICENSE", info / "licenses")
    (info / "METADATA").write_text(_metadata(), encoding="utf-8")
    (info / "WHEEL").write_text(
        "Wheel-Version: 1.0\nGenerator: rowhouse\nRoot-Is-Purelib: false\n"
        "Tag: py3-none-linux_x86_64\n"
    )


def _add_notices(folder: Path, programs: list[Path]) -> None:
    """Debian's copyright file of each bundled library, and the licences to which those refer."""
    bundled = {
        re.sub(r"-[0-9a-f]{8}\.", ".", file.name) for file in (folder / "rowhouse.libs").iterdir()
    }
    linked = {Path(path).resolve() for path in re.findall(r"=> (/\S+)", _output("ldd", *programs))}
    files = [file for file in linked if file.name in bundled] + [
        Path("/usr/include", name) for name in HEADERS
    ]
    if unknown := bundled - {file.name for file in files}:
        sys.exit(f"cannot tell where these libraries came from: {', '.join(unknown)}")
    notices = next(folder.glob("*.dist-info")) / "licenses"
    sources = set()
    for file in files:
        # Debian lists some files under /lib, which is a link to /usr/lib.
        found = subprocess.run(
            ["dpkg-query", "--search", f"*{str(file).removeprefix('/usr')}"],
            capture_output=True,
            text=True,
            check=False,
        )
        package = found.stdout.partition(":")[0]
        if not package:
            print(f"warning: {file} is not Debian's; add its notice before you share this wheel")
            continue
        text = Path("/usr/share/doc", package, "copyright").read_text(encoding="utf-8")
        (notices / f"{package}.txt").write_text(text, encoding="utf-8")
        for name in re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", text):
            if (licence := Path("/usr/share/common-licenses", name)).exists():
                shutil.copy(licence, notices)
        sources.add(
            _output(
                "dpkg-query", "--show", "--showformat=${source:Package}/${source:Version}", package
            )
        )
    (notices / "SOURCES.txt").write_text(
        "The libraries in rowhouse.libs are Debian's, but for their names and search paths.\n"
        "You may replace them with builds of your own. Their source is at:\n\n"
        + "".join(f"https://snapshot.debian.org/package/{source}/\n" for source in sorted(sources))
    )


def _run_module(module: str, *arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", module, *arguments], check=True)


def _pack(contents: Path, new_folder: Path) -> Path:
    new_folder.mkdir()
    _run_module("wheel", "pack", contents, "--dest-dir", new_folder)
    return next(new_folder.iterdir())


def _bundle_libraries(contents: Path, scratch: Path) -> Path:
    """A copy of a wheel's contents that also holds the shared libraries."""
    repaired, unpacked = scratch / "repaired", scratch / "unpacked"
    _run_module("auditwheel", "repair", _pack(contents, scratch / "bare"), "--wheel-dir", repaired)
    _run_module("wheel", "unpack", next(repaired.iterdir()), "--dest", unpacked)
    return next(unpacked.iterdir())


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.TemporaryDirectory() as name:
        script = ROOT / "tools/python/build_native.sh"
        built = subprocess.run([script, name], stdout=subprocess.PIPE, text=True, check=False)
        if built.returncode != 0:
            sys.exit(built.returncode)
        programs = [Path(name, "rowhouse"), Path(name, "librowhouse.so")]
        contents = Path(name, "plain")
        _lay_out(contents, programs)
        # conda-forge's libraries need its own libstdc++, which no wheel may bundle. So that wheel
        # is for this machine, and finds them where they are.
        if built.stdout.strip() != "conda":
            contents = _bundle_libraries(contents, Path(name))
            _add_notices(contents, programs)
        wheel = _pack(contents, Path(name, "final"))
        shutil.move(wheel, Path(wheel_directory, wheel.name))
        return wheel.name


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    info = Path(metadata_directory, f"rowhouse-{_version()}.dist-info")
    info.mkdir()
    (info / "METADATA").write_text(_metadata(), encoding="utf-8")
    return info.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"rowhouse-{_version()}"
    with tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive:
        for file in _output("git", "-C", ROOT, "ls-files").splitlines():
            archive.add(ROOT / file, f"{name}/{file}")
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as metadata:
            metadata.write(_metadata())
            metadata.flush()
            archive.add(metadata.name, f"{name}/PKG-INFO")
    return f"{name}.tar.gz"
