"""Installs the package outside the checkout. The wheel is the one that scripts/build-packages left in dist/."""

import os
import shutil
import sys

from support import EXAMPLES, ORDER, ROOT, assert_example_runs, run_process

ISOLATED_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def install_and_run(directory, source, search_path):
    """Returns the directory of the installed package."""
    examples = shutil.copytree(EXAMPLES, directory / "examples")
    run_process(sys.executable, "-m", "venv", directory / "venv")
    programs = directory / "venv" / "bin"
    environment = ISOLATED_ENVIRONMENT | {"PATH": search_path}
    run_process(programs / "pip", "install", "--no-compile", source, "openai", env=environment)

    assert_example_runs(programs / "python", examples, environment)
    rules = examples / "order" / "order.guard"
    assert '"accepted"' in run_process(programs / "gatelang", "check", rules, "--json", input=ORDER, env=environment)
    run_process(programs / "gatelang", "test", examples, env=environment)

    (package,) = directory.glob("venv/lib/*/site-packages/gatelang")
    assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
    return package


def test_wheel_needs_no_compiler_and_only_the_c_library(tmp_path):
    (wheel,) = ROOT.glob("dist/gatelang-*manylinux*.whl")
    package = install_and_run(tmp_path, wheel, search_path=str(tmp_path / "venv" / "bin"))

    (extension,) = package.glob("_native*.so")
    run_process(ROOT / "tests/package/check-libraries", package / "bin" / "gatelang", extension)
    (notices,) = package.parent.glob("gatelang-*.dist-info/licenses/THIRD_PARTY_NOTICES.txt")
    assert "PCRE2" in notices.read_text(encoding="utf-8")


def test_git_url_builds_from_source(tmp_path):
    install_and_run(tmp_path, f"git+{ROOT.as_uri()}", search_path=os.environ["PATH"])
