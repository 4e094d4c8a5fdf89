"""Builds Brook's wheel and source archive for pip (PEP 517), with the standard library alone.

The config setting `build-dir` names a CMake build folder to use and keep. The variable CMAKE_ARGS
holds options for a folder that is not yet configured.
"""

from __future__ import annotations

import base64
import contextlib
import csv
import hashlib
import io
import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def read_project() -> dict[str, Any]:
    """The table [project] of pyproject.toml, with CMake's version."""
    table = (ROOT / "pyproject.toml").read_text("utf-8").split("\n[project]\n")[1].split("\n[")[0]
    project = {key: json.loads(text) for key, text in re.findall(r"(?m)^([\w-]+) = (.*)", table)}
    cmake = (ROOT / "CMakeLists.txt").read_text("utf-8")
    (project["version"],) = re.findall(r"project\(Brook VERSION ([\d.]+)", cmake)
    return project


PROJECT = read_project()
STEM = f"{PROJECT['name']}-{PROJECT['version']}"
# Not manylinux: the programs need the system's OpenCL loader, and a C library as new as ours.
TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
LICENSES = [ROOT / "LICENSE", *sorted((HERE / "licenses").iterdir())]


def metadata() -> bytes:
    lines = [
        "Metadata-Version: 2.1",
        f"Name: {PROJECT['name']}",
        f"Version: {PROJECT['version']}",
        f"Summary: {PROJECT['description']}",
        "License: MIT",
        f"Requires-Python: {PROJECT['requires-python']}",
        *(f"Requires-Dist: {each}" for each in PROJECT["dependencies"]),
        "Description-Content-Type: text/markdown",
        "",
        (ROOT / PROJECT["readme"]).read_text("utf-8"),
    ]
    return "\n".join(lines).encode()


def cmake(*arguments: str | Path) -> None:
    command = ["cmake", *map(str, arguments)]
    if shutil.which("cmake") is None:
        raise SystemExit("error: Brook needs CMake to build (Debian and conda-forge: cmake)")
    if subprocess.run(command).returncode != 0:
        raise SystemExit(f"error: this command failed: {shlex.join(command)}")


def configure(build: Path) -> None:
    """Configures a new folder. One that is in use keeps its settings, if they can give a wheel."""
    cache = build / "CMakeCache.txt"
    if (build / "cmake_install.cmake").exists():
        settings = dict(re.findall(r"(?m)^(\w+):\w+=(.*)", cache.read_text("utf-8")))
        if Path(settings["CMAKE_HOME_DIRECTORY"]).resolve() != ROOT:
            raise SystemExit(f"error: {build} is not a build folder of {ROOT}")
        if settings.get("BROOK_WHEEL") != "ON":
            cmake("-DBROOK_WHEEL=ON", build)
        return
    options = ["-DBROOK_BUILD_TESTS=OFF", "-DBROOK_INSTALL=OFF", "-DBROOK_WHEEL=ON"]
    if shutil.which("ninja") and "CMAKE_GENERATOR" not in os.environ and not cache.exists():
        options.append("-GNinja")
    cmake("-S", ROOT, "-B", build, *options, *shlex.split(os.environ.get("CMAKE_ARGS", "")))


def stage(build: Path, folder: Path) -> None:
    """Lays out the wheel's files, all but RECORD."""
    configure(build)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    cmake("--build", build, "--parallel", jobs, "--target", "wheel-programs")
    shutil.copytree(
        ROOT / "python/brook",
        folder / "brook",
        ignore=shutil.ignore_patterns("__pycache__", "_prefix", ".*"),
    )
    cmake("--install", build, "--component", "wheel", "--prefix", folder / "brook/_prefix")
    shutil.copy(HERE / "_brook_brcc.py", folder)
    prepare_metadata_for_build_wheel(str(folder))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a file to write, which takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        partial = Path(scratch, path.name)
        yield partial
        partial.replace(path)


def pack(folder: Path, path: Path) -> None:
    """Zips a folder as a wheel. Its bytes depend on neither the time nor the umask."""
    record_name = f"{STEM}.dist-info/RECORD"
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    names = [each.relative_to(folder).as_posix() for each in folder.rglob("*") if each.is_file()]
    with zipfile.ZipFile(path, "w") as wheel:

        def add(name: str, data: bytes, is_program: bool) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if is_program else 0o644)) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)

        for name in sorted(names, key=lambda each: (".dist-info/" in each, each)):
            data = (folder / name).read_bytes()
            add(name, data, bool((folder / name).stat().st_mode & stat.S_IXUSR))
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=")
            rows.writerow([name, f"sha256={digest.decode()}", len(data)])
        rows.writerow([record_name, "", ""])
        add(record_name, record.getvalue().encode(), False)


def source_files() -> list[str]:
    """Those that git tracks, or else those of the source archive that this tree came from."""
    if (ROOT / ".git").exists():
        listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT)
        names = os.fsdecode(listing).split("\0")
    else:
        names = [each.relative_to(ROOT).as_posix() for each in ROOT.rglob("*")]
    made = re.compile(r"(build|build-[^/]*|dist)/|PKG-INFO$|(.*/)?__pycache__/")
    return sorted(name for name in names if (ROOT / name).is_file() and not made.match(name))


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: Mapping[str, str] | None = None
) -> str:
    folder = Path(metadata_directory, f"{STEM}.dist-info")
    (folder / "licenses").mkdir(parents=True, exist_ok=True)
    (folder / "METADATA").write_bytes(metadata())
    (folder / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: brook_backend\nRoot-Is-Purelib: false\nTag: {TAG}\n"
    )
    (folder / "entry_points.txt").write_text("[console_scripts]\nbrcc = _brook_brcc:main\n")
    for each in LICENSES:
        shutil.copyfile(each, folder / "licenses" / each.name)
    return folder.name


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    settings = dict(config_settings or {})
    kept = settings.pop("build-dir", None)
    if settings:
        raise SystemExit(f"error: unknown config setting '{min(settings)}'; there is 'build-dir'")
    path = Path(wheel_directory, f"{STEM}-{TAG}.whl")
    with tempfile.TemporaryDirectory(prefix="brook-wheel-") as scratch:
        folder = Path(scratch, "wheel")
        stage(ROOT / kept if kept else Path(scratch, "build"), folder)
        with replacing(path) as partial:
            pack(folder, partial)
    return path.name


def build_sdist(sdist_directory: str, config_settings: Mapping[str, str] | None = None) -> str:
    path = Path(sdist_directory, f"{STEM}.tar.gz")
    contents = {name: (ROOT / name).read_bytes() for name in source_files()}
    contents["PKG-INFO"] = metadata()
    with replacing(path) as partial, tarfile.open(partial, "w:gz") as archive:
        for name, data in contents.items():
            entry = tarfile.TarInfo(f"{STEM}/{name}")
            entry.size = len(data)
            entry.mode = 0o755 if os.access(ROOT / name, os.X_OK) else 0o644
            entry.mtime = int((ROOT / "pyproject.toml").stat().st_mtime)
            archive.addfile(entry, io.BytesIO(data))
    return path.name
