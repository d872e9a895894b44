"""Any word-aligned span is found after rewrapping and changes of typography, and none is after a change of content."""

import re
import unicodedata
from random import Random

from harness import CommandTest

RULES = """
given source: string
type Item { index: int, quote: quote from source as span, at = span }
guard items v1 { output { items: [Item else drop] } }
"""
WORDS = (
    "the final office balance isn't can't well-known non-refundable \"quoted\" (aside) paid, unpaid. wait... - "
    "Café Müller's Việt Straße Москва οδός 한국어 🙂 𝒳 $1,200.50 -7 3.5% 10-20 12:30 10² 1½"
).split()
SPACES = [" "] * 8 + ["\n", "\r\n", "  ", "\t", "\n\n   "]
VARIANTS = {"fi": "ﬁ", "ff": "ﬀ", "'": "’", '"': "“", "...": "…", "-": "‐", "1": "１", "an": "a\u00adn"}
SPAN_COUNT = 60


def change_typography(word, random):
    if random.random() < 0.3 and (match := re.search(r"(?<=[a-z]{2})-?(?=[a-z]{2})", word)):
        word = word[: match.start()] + "-\n" + word[match.end() :]
    for plain, variant in VARIANTS.items():
        if random.random() < 0.4:
            word = word.replace(plain, variant)
    word = random.choice([str, str, str.upper, str.lower])(word)
    return unicodedata.normalize(random.choice(["NFC", "NFD"]), word)


def render_words(words, random):
    """Returns the text, and the range of each word in it."""
    text, ranges = "", []
    for word in words:
        rendered = change_typography(word, random)
        ranges.append((len(text), len(text) + len(rendered)))
        text += rendered + random.choice(SPACES)
    return text, ranges


def change_content(words, random):
    index = random.choice([index for index, word in enumerate(words) if word != "-"])
    word = words[index]
    changed = re.sub(r"\d", lambda match: str((int(match[0]) + 1) % 10), word, count=1)
    return [*words[:index], changed if changed != word else "never", *words[index + 1 :]]


def count_utf16_units(text):
    return len(text.encode("utf-16-le")) // 2


class QuoteProperties(CommandTest):
    def test_spans_are_found_at_their_offsets_unless_the_content_changes(self):
        rules = self.write("rules.guard", RULES)
        for seed in range(8):
            random = Random(seed)
            words = []
            for index in range(300):
                # Each span has one unique word and one that is not, so a change to either cannot match elsewhere.
                words += [random.choice(WORDS), f"x{index}y{index}"]
            source, ranges = render_words(words, random)
            starts = [random.randrange(len(words) - 20) for _ in range(SPAN_COUNT)]
            spans = [(start, start + random.randint(2, 20)) for start in starts]
            quotes = [words[start:end] for start, end in spans]
            quotes += [change_content(quote, random) for quote in quotes]
            items = [{"index": index, "quote": render_words(quote, random)[0]} for index, quote in enumerate(quotes)]
            given = self.write("given.json", {"source": source})
            result = self.gatelang("check", rules, "--json", "--given", given, stdin={"items": items}).json()
            found = {item["index"]: item for item in result["value"]["items"]}
            for index, (first, last) in enumerate(spans):
                start, end = ranges[first][0], ranges[last - 1][1]
                with self.subTest(seed=seed, text=source[start:end], quote=items[index]["quote"]):
                    self.assertEqual(found[index]["quote"], source[start:end])
                    offsets = [start, end, count_utf16_units(source[:start]), count_utf16_units(source[:end]), 1]
                    self.assertEqual(list(found[index]["at"].values()), offsets)
                    self.assertNotIn(index + SPAN_COUNT, found)
