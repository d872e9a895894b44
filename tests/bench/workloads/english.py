"""Ordinary English from a small grammar.

It has the capitals, punctuation and words that junk patterns look for ("I", "Wait", "the user", "JSON"), in innocent
sentences, so that a prefilter has real work to do.
"""

from random import Random

NOUNS = """account address afternoon agreement answer appointment assistant attic balance basket battery bicycle blanket
boiler bolt border bottle bracket branch bread brush bucket budget button cabinet calendar camera candle carpet ceiling
chain charge chimney client coat collar contract copy corner counter courier cover crate cupboard curtain customer
cushion deadline delivery deposit desk diagram discount document dough drain drawer driver edge engine envelope estimate
fabric fence field figure filter flour folder format frame garden gasket glass glue guest hammer handle harbour heater
hinge hose instruction invoice jacket journey kettle keyboard kitchen ladder landlord language lantern leaflet ledger
letter lid list machine manager margin market meeting message meter mirror mixture model motor needle neighbour notebook
number office onion order output oven package paint panel parcel passenger pattern payment pencil pepper photograph
pillow pipe plank plate pocket policy price printer prompt pump question quote radiator receipt record refund reminder
reply report request response ribbon roof rope sample sauce schedule screen shelf shipment signature socket spring
statement station summary supplier surface switch system table task tenant thread ticket timber tool total towel tray
user valve value vendor wallet warehouse washer wheel window wire workshop""".split()
ADJECTIVES = """annual blue brass broken careful cheap clean cold correct damp dry earlier empty extra final flat fresh
heavy hidden inner large late loose lower main matching missing narrow new nearest old original outer overdue plain
previous quiet rough round rusty same second sharp shorter signed small smooth soft spare steady thick tight unpaid
upper usual valid warm weekly wet whole wide wooden wrong yellow""".split()
VERBS = """add adjust attach avoid bring carry change check choose clean close collect compare confirm count cover cut
describe drain dry empty fetch fill find fit fold follow generate hold inspect keep label leave lift loosen lower mark
measure mend move need notice open order pack paint pay polish prepare press provide pull raise read remove repair
replace return review rinse save seal send settle shake share sign sort stir store test tighten touch trim turn unplug
use warm wash watch weigh wipe wrap""".split()
PREPOSITIONS = (
    "above against along behind below beside for from in inside near on over through under with without".split()
)
MANNERS = "again briefly carefully early evenly first gently later now slowly thoroughly today twice".split()
SUBJECTS = [
    "you",
    "we",
    "I",
    "they",
    "most people",
    "the buyer",
    "the St. Ives branch",
    "the user",
    "our team",
    "someone",
]
MODALS = ["can", "should", "must", "will", "may", "could", "need to", "have to", "don't", "didn't", "usually", "rarely"]
OPENERS = ["First", "Next", "Then", "Finally", "However", "If possible", "As a rule", "Meanwhile", "Now", "In March"]
LINKS = [", and ", ", but ", ", so ", " because ", " before ", " unless ", " while ", "; ", " — "]
ASIDES = [
    "(about 20 °C)",
    "(see step 3)",
    'marked "B"',
    "from the café",
    "for £4.50",
    "in Zürich",
    "by 10:30",
    "at 75%",
]
NEAR_MISSES = [
    "Wait until the glue has set.",
    "The printer saves its settings as JSON.",
    "As an aid to memory, write the date on the lid.",
    "Here is a simpler way.",
    "Let me know if Thursday suits you.",
    "The output must be steady before you go on.",
    "Is it still loose?",
    "Actually, the lid is made of glass.",
    "I can't wait to try it.",
    "Note: it’s heavier than it looks!",
    "The label reads 取扱注意.",
]


def generate_noun_phrase(rng: Random) -> str:
    article = rng.choice(["the", "the", "the", "your", "each", "this", "that", "one"])
    adjective = [rng.choice(ADJECTIVES)] if rng.random() < 0.45 else []
    return " ".join([article, *adjective, rng.choice(NOUNS)])


def action(rng: Random) -> str:
    parts = [rng.choice(VERBS), generate_noun_phrase(rng)]
    if rng.random() < 0.5:
        parts += [rng.choice(PREPOSITIONS), generate_noun_phrase(rng)]
    if rng.random() < 0.25:
        parts.append(rng.choice(MANNERS))
    if rng.random() < 0.08:
        parts.append(rng.choice(ASIDES))
    return " ".join(parts)


def generate_clause(rng: Random) -> str:
    return f"{rng.choice(SUBJECTS)} {rng.choice(MODALS)} {action(rng)}"


def capitalize_first(text: str) -> str:
    return text[0].upper() + text[1:]


def heading(rng: Random) -> str:
    return capitalize_first(f"{rng.choice(VERBS)} {generate_noun_phrase(rng)}")


def generate_sentence(rng: Random) -> str:
    if rng.random() < 0.03:
        return rng.choice(NEAR_MISSES)
    opener = f"{rng.choice(OPENERS)}, " if rng.random() < 0.2 else ""
    # With the user or the writer as its subject, an opening sentence may really read like a model thinking aloud.
    start = action(rng) if rng.random() < 0.6 else f"{generate_noun_phrase(rng)} is {rng.choice(ADJECTIVES)}"
    rest = rng.choice(LINKS) + generate_clause(rng) if rng.random() < 0.45 else ""
    return capitalize_first(f"{opener}{start}{rest}.")


def generate_paragraph(rng: Random, min_words: int, max_words: int) -> str:
    """Whole sentences, of about that many words."""
    word_count = rng.randint(min_words, max_words)
    text = generate_sentence(rng)
    while text.count(" ") + 7 < word_count:
        text += " " + generate_sentence(rng)
    return text
