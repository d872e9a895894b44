"""After redaction, an independent Markdown renderer shows no link outside the list."""

import os
import random
from html.parser import HTMLParser

import gatelang
import pytest
from markdown_it import MarkdownIt

ALLOWED = "https://ok.example/faq"
RULES = f'guard g v1 {{ output text links in ["{ALLOWED}"] cites [1, 2] else redact }}'
TARGETS = [ALLOWED, ALLOWED, ALLOWED + "#top", ALLOWED + "?q=1", "https://bad.example", "//bad.example", "/bad", "bad"]
TARGETS += ["https&#58;//bad.example", "www.bad.example", "mailto:a@bad.example", "a@bad.example", "<b d>", ""]
LINK_FORMS = ["[a]({})", "![a]({})", '[a]({} "t")', "[a](\n{})", "<{}>", " {} ", "{}", "\n\n[r]: {}\n", "[r]:\n{}"]
LINK_FORMS += ['<a href="{}">', "<img src={}>", "<a\nHREF = '{}'>", "]({})", "`[a]({})`", '[a]({} "`")', "[`a`]({})"]
LINK_FORMS += ['<a\n  href="{}">a', '<a x\nhref="{}"', '<img alt="a"\r\nsrc="{}"/>']
SYNTAX = [*"[]()<>!\\`*_|\"' a", "`", "``", "\n", "\n", "\n\n", "\n```\n", "\n~~~\n", "\n    ", "\n> ", "\n- ", "\n1. "]
SYNTAX += [
    "[r]",
    "[a][r]",
    "[7]",
    "[1]",
    "[^1]: ",
    "\n|a|b|\n|-|-|\n",
    "<div>",
    "</div>",
    "<!--",
    "-->",
    "\r\n",
    "\t",
    "\n# ",
]
PUNCTUATION = [*"!!.,:;?*\"')]", "**", "<br>", " "]
LINE_PREFIXES = ["", "", "", "", " ", "  ", "   ", "    ", "\t", "> ", ">", "- ", "* ", "1. ", "2. "]
LINE_CONTENTS = [
    "",
    "",
    "a",
    "a",
    "`",
    "```",
    "```",
    "```",
    "````",
    "~~~",
    "```\t",
    "```a|b",
    "-|-",
    "# a",
    "---",
    "===",
]
LINE_CONTENTS += ["<div>", "<b>", "<!--", "-->", "<pre>", "</pre>", "[r]: #a"]
DOCUMENT_COUNT = int(os.environ.get("GATELANG_MARKDOWN_DOCUMENTS", "3000"))


def make_renderer(preset, **options):
    renderer = MarkdownIt(preset, options)
    if options.get("linkify"):
        # A domain with no scheme and no `www.` is a link in neither CommonMark nor GitHub's dialect.
        renderer.linkify.set({"fuzzy_link": False})
    return renderer


RENDERERS = {
    "commonmark": make_renderer("commonmark"),
    "no raw HTML": make_renderer("js-default"),
    "tables and bare URLs": make_renderer("gfm-like", linkify=True),
}


class TargetCollector(HTMLParser):
    def __init__(self):
        super().__init__()
        self.targets = []

    def handle_starttag(self, tag, attrs):
        self.targets += [value for name, value in attrs if name in ("href", "src") and value is not None]


def find_unknown_targets(renderer, markdown):
    collector = TargetCollector()
    collector.feed(renderer.render(markdown))
    return [target for target in collector.targets if target.partition("#")[0] != ALLOWED]


def generate_document(generator):
    def generate_part():
        if generator.random() < 0.05:
            return " " + ALLOWED + "".join(generator.choices(PUNCTUATION, k=generator.randint(1, 4)))
        if generator.random() < 0.25:
            return generator.choice(LINK_FORMS).format(generator.choice(TARGETS))
        return generator.choice(SYNTAX)

    return "text " + "".join(generate_part() for _ in range(generator.randint(1, 16)))


@pytest.mark.parametrize("name", RENDERERS)
def test_a_redacted_text_has_no_unknown_target(name):
    guard = gatelang.compile(RULES).guard("g")
    generator = random.Random(name)
    documents = [generate_document(generator) for _ in range(DOCUMENT_COUNT)]
    results = guard.check_many(documents)
    assert sum(result.ok for result in results) > 0.99 * DOCUMENT_COUNT
    assert sum(bool(find_unknown_targets(RENDERERS[name], document)) for document in documents[:300]) > 100
    outputs = [result.value for result in results if result.ok]
    leaks = [(text, targets) for text in outputs if (targets := find_unknown_targets(RENDERERS[name], text))]
    assert sorted(leaks, key=lambda leak: len(leak[0])) == []


def generate_blocks(generator):
    contents = [*generator.choices(LINE_CONTENTS, k=generator.randint(1, 6)), "[a](//bad.example)"]
    return "\n".join("".join(generator.choices(LINE_PREFIXES, k=generator.randint(0, 2))) + text for text in contents)


def test_a_link_that_counts_as_code_is_code_in_every_renderer():
    guard = gatelang.compile(RULES).guard("g")
    generator = random.Random(0)
    results = guard.check_many([generate_blocks(generator) for _ in range(3 * DOCUMENT_COUNT)])
    outputs = [result.value for result in results if result.ok and "bad.example" in result.value]
    assert len(outputs) > DOCUMENT_COUNT / 10
    leaks = [
        text
        for text in outputs
        if any("//bad.example" in find_unknown_targets(renderer, text) for renderer in RENDERERS.values())
    ]
    assert sorted(leaks, key=len) == []
