"""The checks of examples/chat with `re` and markdown-it-py, for a reply that needs no redaction."""

import re
from pathlib import Path
from typing import Any

from rules import Guard, Result

MARKER = re.compile(r"\[\^?(\d+(?:, *\d+)*)\]")
BARE_URL = re.compile(r"(?:https?://|www\.)[^\s<]*[^\s<.,:;!?)]")
PATTERN_ENTRY = re.compile(r"^  \w+: /((?:[^/\\]|\\.)*)/", re.M)


def make_markdown_it_guard(_name: str, rules_path: str) -> Guard:
    from markdown_it import MarkdownIt

    module = Path(rules_path).parents[2] / "stdlib/modules/privacy.guard"
    patterns = [re.compile(source, re.ASCII) for source in PATTERN_ENTRY.findall(module.read_text(encoding="utf-8"))]
    parse = MarkdownIt("commonmark").enable("table").parse

    def check(text: str, given: Any) -> Result:
        if any(pattern.search(text) for pattern in patterns):
            return "rejected", "junk", None
        targets, cited_ids = set(), set()
        for token in (child for block in parse(text) for child in block.children or ()):
            if token.type == "text":
                targets.update(BARE_URL.findall(token.content))
                cited_ids.update(int(item) for marker in MARKER.findall(token.content) for item in marker.split(","))
            elif token.type in ("link_open", "image"):
                targets.add(str(token.attrs.get("href", token.attrs.get("src"))).partition("#")[0])
        passages = given["passages"]
        is_valid = targets <= {row["url"] for row in passages} and cited_ids <= {row["id"] for row in passages}
        return ("accepted", None, text) if is_valid else ("rejected", "schema", None)

    return check
