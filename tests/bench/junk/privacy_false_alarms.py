#!/usr/bin/env python3
"""Counts the paragraphs of documentation and source files that each pattern of Secrets and PersonalData matches."""

import argparse
import gzip
import json
import random
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

SUFFIXES = {".c", ".go", ".h", ".hpp", ".java", ".js", ".md", ".pm", ".pod", ".py", ".rs", ".rst", ".ts", ".txt", ".gz"}
MAX_FILE_CHARACTERS = 100_000


def read_paragraphs(directory: Path, file_count: int, seed: int) -> Iterator[str]:
    paths = sorted(path for path in directory.rglob("*") if path.suffix in SUFFIXES and path.is_file())
    paths = [path for path in paths if ".tar" not in path.suffixes and "testdata" not in path.parts]
    for path in random.Random(seed).sample(paths, min(file_count, len(paths))):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", errors="ignore") as file:
            yield from filter(str.strip, file.read(MAX_FILE_CHARACTERS).split("\n\n"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=Path)
    parser.add_argument("--program", default="build/gatelang")
    parser.add_argument("--file-count", type=int, default=2000, help="files to sample from each directory")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--flagged", type=Path, help="write each flagged paragraph to this file, to label it")
    args = parser.parse_args()
    texts = sorted(
        {text for directory in args.directories for text in read_paragraphs(directory, args.file_count, args.seed)}
    )
    print(f"{len(texts):,} distinct paragraphs, {sum(map(len, texts)) / 1e6:.0f} million characters")
    log = "".join(json.dumps({"content": {"text": text}}) + "\n" for text in texts).encode()
    with tempfile.NamedTemporaryFile("w", suffix=".guard") as rules:
        output_type = "{ text: string without Secrets + PersonalData else redact }"
        print(f"guard g v1 {{ junk off\n output {output_type} }}", file=rules, flush=True)
        output = subprocess.check_output([args.program, "replay", rules.name, "-", "--each"], input=log)
    flagged = []
    for text, line in zip(texts, output.splitlines(), strict=True):
        if b'"findings":[]' not in line:
            result = json.loads(line)
            codes = sorted({finding["code"] for finding in result["findings"] if finding["gate"] == "junk"})
            flagged.append({"codes": codes, "text": text, "value": result["value"]})
    for code, count in Counter(code for item in flagged for code in item["codes"]).most_common():
        print(f"  {code}: {count:,}")
    if args.flagged:
        args.flagged.write_text("".join(json.dumps(item) + "\n" for item in flagged))


if __name__ == "__main__":
    main()
