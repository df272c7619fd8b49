"""Expands note templates, so that no file holds anything that looks like a live credential."""

import base64
import random
import re
import string
import uuid

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase,
    "digits": string.digits,
    "lowernum": string.ascii_lowercase + string.digits,
    "uppernum": string.ascii_uppercase + string.digits,
    "hex": "0123456789abcdef",
    "upperhex": "0123456789ABCDEF",
    "base32": string.ascii_uppercase + "234567",
    "base64": ALNUM + "+/",
    "urlsafe": ALNUM + "_-",
    "symbols": ALNUM + "!@#$%^&*",
    "x": "x",
    "zeros": "0",
}
# None of these is among the detector's favourites, which would flatter it.
WORDS = """
    abacus apron attic balcony ballad banjo beacon blizzard bonfire bracelet bucket canoe caravan
    chimney circus cradle curtain cushion dagger drizzle easel elbow engine fable fiddle flannel
    fountain furnace gallop gondola gravel hammock harvest igloo locket magnet mitten mosaic
    napkin nugget paddle parade plank puddle quilt sandal satchel sleigh spindle stable statue
    thimble timber tunnel village wrench yarn zipper corner evening letter
""".split()  # noqa: SIM905
NAMES = ["hanoi", "saigon", "danang", "minh", "thao", "beijing", "zhang", "liwei", "acme", "admin"]
SLOT = re.compile(r"«(\w+)(?::(\d+))?»")


def _human(rng):
    """A password as people make them up: words, a number, often a symbol."""
    word, other = rng.choice(WORDS + NAMES), rng.choice(WORDS)
    number = rng.choice([rng.randint(1985, 2027), rng.randint(10, 99), rng.randint(100, 9999)])
    symbol = rng.choice("!@#$%&*")
    return rng.choice(
        [
            f"{word.title()}{symbol}{number}",
            f"{word.title()}{number}{symbol}",
            f"{word.title()}{other.title()}{number}",
            f"{word}{symbol}{other.title()}{number}",
            f"{word.title()}-{other}-{number}",
            f"{word.title()}_{number}{symbol}{other[:2]}",
            f"{word.title().translate(str.maketrans('aeio', '4310'))}{symbol}{number}",
        ]
    )


def _strong(rng):
    """A password as a manager generates it."""
    required = [string.ascii_uppercase, string.ascii_lowercase, string.digits, "!@#%^&*"]
    rest = [rng.choice(group) for group in required]
    rest += rng.choices(ALPHABETS["symbols"], k=rng.randint(7, 15))
    rng.shuffle(rest)
    return rng.choice(string.ascii_letters) + "".join(rest)


GENERATORS = {
    "human": lambda rng, _: _human(rng),
    "strong": lambda rng, _: _strong(rng),
    "simple": lambda rng, _: f"{rng.choice(WORDS + NAMES)}{rng.randint(10, 9999)}",
    "word": lambda rng, _: rng.choice(WORDS),
    "Word": lambda rng, _: rng.choice(WORDS).title(),
    "words": lambda rng, count: " ".join(rng.sample(WORDS, count)),
    "dashed": lambda rng, count: "-".join(rng.sample(WORDS, count)),
    "uuid": lambda rng, _: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
    "basic": lambda rng, _: base64.b64encode(f"deploy:{_human(rng)}".encode()).decode(),
    "dashes": lambda rng, _: "-----",
}


def expand(template, seed=0):
    """The note that a template stands for, and the span of each secret marked in it."""
    rng = random.Random(f"{seed} {template}")

    def generate(slot):
        name, count = slot[1], int(slot[2] or 0)
        if name in ALPHABETS:
            return "".join(rng.choices(ALPHABETS[name], k=count))
        return GENERATORS[name](rng, count)

    text, spans = "", []
    for number, part in enumerate(re.split("[⟦⟧]", SLOT.sub(generate, template))):
        if number % 2:
            spans.append((len(text), len(text) + len(part)))
        text += part.replace("⏎", "\n")
    return text, spans
