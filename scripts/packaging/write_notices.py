"""Prints the licence notices of the third-party code in the release packages, from the copies that were built."""

import argparse
import re
import sys
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEBIAN_DOCUMENTS = Path("/usr/share/doc")


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def read_boost_licence() -> str:
    """Debian's copyright file lists every Boost source file. The licence's text is one paragraph of it."""
    listing = read_text(max(DEBIAN_DOCUMENTS.glob("libboost1*-dev/copyright")))
    return max(re.findall(r"^License: BSL-1\.0\n(?: .*\n)+", listing, re.M), key=len)


def collect_webassembly_notices() -> dict[str, str]:
    sources = ROOT / "build" / "sources"
    (emscripten,) = ROOT.glob("build/toolchain/emscripten/lib/emscripten-*")
    files = {
        "fmt": sources / "fmtlib" / "LICENSE.rst",
        "RE2": sources / "re2" / "debian" / "copyright",
        "PCRE2": sources / "pcre2" / "LICENCE",
        "utf8proc": sources / "utf8proc" / "LICENSE.md",
        "md4c": sources / "md4c" / "LICENSE.md",
        "PEGTL": DEBIAN_DOCUMENTS / "tao-pegtl-dev" / "copyright",
        "Node-API headers": ROOT / "node_modules" / "node-api-headers" / "LICENSE",
        "fzstd": ROOT / "node_modules" / "fzstd" / "LICENSE",
        "Emscripten": emscripten / "LICENSE",
        "musl": emscripten / "system" / "lib" / "libc" / "musl" / "COPYRIGHT",
        "libc++, libc++abi and compiler-rt": emscripten / "system" / "lib" / "libcxx" / "LICENSE.TXT",
    }
    return {name: read_text(path) for name, path in files.items()} | {"Boost": read_boost_licence()}


def collect_native_notices() -> dict[str, str]:
    """Returns the notices of the code that only the native binaries contain."""
    nanobind = metadata.distribution("nanobind")
    robin_map = Path(str(nanobind.locate_file("nanobind/ext/robin_map/include/tsl/robin_map.h")))
    return {
        "CLI11": read_text(DEBIAN_DOCUMENTS / "libcli11-dev" / "copyright"),
        "SQLite": read_text(DEBIAN_DOCUMENTS / "libsqlite3-dev" / "copyright"),
        "nanobind": read_text(
            Path(str(nanobind.locate_file(f"nanobind-{nanobind.version}.dist-info/licenses/LICENSE")))
        ),
        "robin-map": read_text(robin_map).partition("*/")[0].removeprefix("/**"),
        "libstdc++ and libgcc": "Copyright Free Software Foundation, Inc. They are linked under the GNU General Public "
        "License version 3 with the GCC Runtime Library Exception version 3.1:\n"
        "https://www.gnu.org/licenses/gcc-exception-3.1.html",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--webassembly", action="store_true", help="print only the notices of the WebAssembly build")
    native_notices = {} if parser.parse_args().webassembly else collect_native_notices()
    notices = collect_webassembly_notices() | native_notices
    sections = [f"{name}\n{'=' * len(name)}\n\n{text.strip()}\n" for name, text in notices.items()]
    sys.stdout.write("\n\n".join(["Gatelang's binaries contain code from these projects.\n", *sections]))


if __name__ == "__main__":
    main()
