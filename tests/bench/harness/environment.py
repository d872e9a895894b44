"""Builds the product, installs the peers, and generates workloads. Everything is kept in the build directory."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent.parent
ROOT = BENCH.parent.parent
SOURCE_DIRECTORIES = ["cmake", "runtime", "lang", "stdlib", "api", "tooling", "embed"]

Record = dict[str, Any]
Command = list[str | Path]


class BenchError(Exception):
    """The run cannot produce valid figures."""


def log_progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run_command(*command: str | Path, cwd: Path | None = None) -> str:
    process = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    if process.returncode != 0:
        raise BenchError(f"{' '.join(map(str, command))} failed:\n{process.stdout[-3000:]}{process.stderr[-3000:]}")
    return process.stdout


def get_example_path(name: str) -> Path:
    return ROOT / "examples" / name / f"{name}.guard"


class BenchmarkEnvironment:
    """Each tool is built or installed when a row first asks for it."""

    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.build: Path = options.build.resolve()
        self.directory = self.build / "bench"
        self.directory.mkdir(parents=True, exist_ok=True)
        self.rounds: int = options.rounds or (8 if options.quick else 40)
        self.versions: dict[str, str] = {}

    def read_cmake_setting(self, name: str) -> str:
        match = re.search(rf"^{name}:\w+=(.*)", (self.build / "CMakeCache.txt").read_text(), re.M)
        return match[1] if match else ""

    @cached_property
    def programs(self) -> Path:
        log_progress(f"building in {self.build}")
        is_new = not (self.build / "CMakeCache.txt").exists()
        run_command("cmake", "-S", ROOT, "-B", self.build, *(["-DCMAKE_BUILD_TYPE=Release"] if is_new else []))
        if self.read_cmake_setting("CMAKE_BUILD_TYPE") not in ("Release", "RelWithDebInfo"):
            raise BenchError(f"{self.build} is not an optimised build; name another directory with --build")
        targets = ["gatelang_cli", "bench_worker", "bench_process"]
        run_command("cmake", "--build", self.build, "--parallel", str(os.cpu_count()), "--target", *targets)
        return self.build / "tests" / "bench"

    @cached_property
    def simdjson_worker(self) -> Path:
        run_command(ROOT / "scripts" / "install-packages", "libsimdjson-dev")
        programs = self.programs
        run_command("cmake", self.build)
        run_command("cmake", "--build", self.build, "--target", "bench_simdjson")
        self.versions["simdjson"] = run_command("pkg-config", "--modversion", "simdjson").strip()
        return programs / "simdjson" / "bench_simdjson"

    @property
    def gatelang(self) -> Path:
        return self.programs.parent.parent / "gatelang"

    def install(self, name: str, sources: Iterable[Path], *command: str | Path, cwd: Path | None = None) -> None:
        """Runs the command unless it has succeeded since the sources last changed."""
        stamp = self.directory / f"{name}.installed"
        if not stamp.exists() or any(source.stat().st_mtime > stamp.stat().st_mtime for source in sources):
            log_progress(f"installing {name}")
            run_command(*command, cwd=cwd)
            stamp.touch()

    @cached_property
    def node_scripts(self) -> Path:
        """A copy, because Node looks for packages beside the script."""
        scripts = Path(shutil.copytree(BENCH / "node", self.directory / "node", dirs_exist_ok=True))
        shutil.copy(BENCH / "shapes.json", self.directory)
        manifest = BENCH / "node" / "package.json"
        self.install("node-peers", [manifest], "npm", "install", "--no-package-lock", cwd=scripts)
        self.versions["Node"] = run_command("node", "--version").strip().removeprefix("v")
        self.versions |= json.loads(manifest.read_text())["dependencies"]
        return scripts

    @cached_property
    def python(self) -> Path:
        python = self.directory / "venv" / "bin" / "python"
        requirements = BENCH / "python" / "requirements.txt"
        self.install("venv", [], sys.executable, "-m", "venv", self.directory / "venv")
        self.install("python-peers", [requirements], python, "-m", "pip", "install", "-r", requirements)
        self.versions["Python"] = run_command(python, "--version").split()[1]
        self.versions |= dict(line.split("==") for line in requirements.read_text().split())
        return python

    @cached_property
    def packages(self) -> Path:
        """The directory of the release packages, which are built unless `--packages` names one."""
        if self.options.packages:
            return self.options.packages.resolve()
        sources = [file for directory in SOURCE_DIRECTORIES for file in (ROOT / directory).rglob("*") if file.is_file()]
        self.install("release-packages", sources, ROOT / "scripts" / "build-packages")
        return ROOT / "dist"

    def install_package(self, language: str) -> None:
        """Installs the release package, as a user of that language would."""
        if language == "python":
            (wheel,) = self.packages.glob("*.whl")
            self.install("python-package", [wheel], self.python, "-m", "pip", "install", "--force-reinstall", wheel)
        else:
            (tarball,) = self.packages.glob("*.tgz")
            scripts = self.node_scripts
            # Installing the peers removes the package. npm keeps an old copy whose version has not changed.
            sources = [tarball, self.directory / "node-peers.installed"]
            script = 'rm -rf node_modules/gatelang && npm install --no-save --no-package-lock "$0"'
            self.install("node-package", sources, "sh", "-c", script, tarball, cwd=scripts)

    def generate_workload(self, workload: str, count: int, size: int = 8, faults: float = 0) -> list[Record]:
        flags = f"{workload} {count} --seed {self.options.seed} --faults {faults} --size {size}".split()
        lines = map(json.loads, run_command(self.options.generator.resolve(), *flags).rstrip("\n").split("\n"))
        return [{key: line[key] for key in ("model", "content", "given") if key in line} for line in lines]

    def save_input(self, name: str, text: str) -> Path:
        path = self.directory / "inputs" / re.sub(r"[^\w.]+", "-", name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def save_log(self, name: str, lines: list[Record], copies: int = 1) -> Path:
        return self.save_input(
            f"{name}.jsonl", copies * "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        )

    def describe_machine(self) -> str:
        named = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
        compiler = run_command(self.read_cmake_setting("CMAKE_CXX_COMPILER"), "--version").splitlines()[0]
        flags = re.findall(r" (-O\w) ", (self.build / "compile_commands.json").read_text(encoding="utf-8"))[0]
        versions = [f"{compiler} with `{flags}`", Path(self.read_cmake_setting("Boost_DIR")).name.replace("-", " ")]
        versions += [f"{name} {version}" for name, version in self.versions.items()]
        return (
            f"Measured on {named[1] if named else platform.machine()}, {os.cpu_count()} cores, "
            f"{platform.freedesktop_os_release()['PRETTY_NAME']}: seed {self.options.seed}, "
            f"best of {self.rounds} rounds, load average {os.getloadavg()[1]:.1f}. {', '.join(versions)}."
        )
