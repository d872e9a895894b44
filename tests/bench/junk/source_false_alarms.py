#!/usr/bin/env python3
"""Counts how often junk lists flag what a coding agent passes to tools: paths, lines and excerpts of source files."""

import argparse
import json
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

SUFFIXES = {".c", ".cmake", ".css", ".go", ".h", ".hpp", ".html", ".js", ".json", ".md", ".py", ".rs", ".ts", ".xml"}


def sample_arguments(directory: Path, file_count: int) -> Iterator[str]:
    generator = random.Random(1)
    paths = sorted(path for path in directory.rglob("*") if path.suffix in SUFFIXES and path.is_file())
    for path in generator.sample(paths, min(file_count, len(paths))):
        yield str(path)
        lines = path.read_text(encoding="utf-8", errors="ignore")[:200_000].splitlines(keepends=True)
        for line_count in (1, 1, 3, 10, 60) if lines else ():
            start = generator.randrange(len(lines))
            yield "".join(lines[start : start + line_count])[:8000]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=Path)
    parser.add_argument("--program", default="build/gatelang")
    parser.add_argument("--file-count", type=int, default=2000, help="files to sample from each directory")
    args = parser.parse_args()
    texts = [text for directory in args.directories for text in sample_arguments(directory, args.file_count)]
    log = "".join(json.dumps({"content": json.dumps({"text": text})}) + "\n" for text in texts).encode()
    for junk_list in ("default", "ToolArguments"):
        with tempfile.NamedTemporaryFile("w", suffix=".guard") as rules:
            print(f"guard g v1 {{ junk {junk_list}\n output {{ text: string | blank }} }}", file=rules, flush=True)
            output = subprocess.check_output([args.program, "replay", rules.name, "-", "--each"], input=log)
        rejections = [result for result in map(json.loads, output.splitlines()) if not result["ok"]]
        print(f"{junk_list}: {len(rejections):,} of {len(texts):,}")
        for result in rejections[:5]:
            print(" ", result["findings"][0]["message"])


if __name__ == "__main__":
    main()
