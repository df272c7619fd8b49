"""What a value looks like, whatever stands around it."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

from pi_memlint.patterns import pattern
from pi_memlint.secrets.lexicon import PIECE, Lexicon
from pi_memlint.secrets.rulebook import Rulebook
from pi_memlint.secrets.values import without_escaped_quotes

Shape = Literal[
    "nothing",  # a placeholder, reference, path, name or common word
    "word",  # letters that make no common word
    "phrase",  # several words that make no sentence and no identifier
    "code",  # four or five digits
    "digits",  # six or more
    "short",  # four or five letters and digits
    "mixed",  # letters and digits
    "human",  # a word and a number, as people choose them
    "strong",  # with symbols, or short and random
    "hex",  # long hexadecimal, or a UUID
    "fingerprint",  # hexadecimal in capitals, as long as the id of a PGP key
    "random",  # long and unpronounceable
]

UUID = pattern(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_HEX = pattern(r"(?:0x)?(?:[0-9a-f]{16,}|[0-9A-F]{16,})")
_MASKED = pattern(r"xxxx|XXXX|\*\*\*|\.\.\.|0{10}|####|____|(?:^|[_-])(?:xxx|XXX)\d*$")
_COUNTING = pattern(r"abcdefgh|123456789|a1b2c3d4|abc123|1234abcd|deadbeef|abcdef123")
_REFERENCE = pattern(
    r"\$[{(]|\{\{|^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+\d?|[a-z]+[A-Z][a-z]\w*)(?:$|[@:/.-])|^\$env:"
    r"|^%\w+%$|^%[(s]|^[#%]\{|^<.*>$|^\{[\w.:\[\]]*\}|^\[[\w .:-]*\]$|^@\w+@$|^__\w+__$|^ENC[(\[]"
)
_PUBLIC = pattern(
    r"\$(?:2[abxy]?|[156y]|argon2\w*|scrypt|pbkdf2[\w-]*|apr1)\$|pbkdf2_\w+\$|(?i:sha|md)\d+[:=-]"
    r"|AAAA[BCE][23]|age1|ssh-|pk\.|MII|MFkw|LS0tLS1CRUdJTiBDRVJU|0x[0-9a-fA-F]{40}$|arn:"
    r"|[a-z][a-z\d+.-]*://|AC[0-9a-f]{32}$|0[0-7][0-9A-HJKMNP-TV-Z]{24}$|6L[\w-]{6}AAAA"
    r"|(?:\w\w:){7}|_Z[A-Z\d]|00-[0-9a-f]{32}-[0-9a-f]{16}-"  # digests, symbols, traces
    r"|\*?urn:|(?:[a-z]+:)+[A-Za-z\d+/=-]{16,}$|.*\.apps\.googleusercontent\.com$"
)
_FINGERPRINT = pattern(r"(?:0x)?(?:[0-9A-F]{16}|[0-9A-F]{40})")
_SHORT = pattern(r"[A-Za-z]{2,3}\d{2,3}|\d{1,3}[a-z]{1,3}\d[a-z\d]*|[a-z]+\d[a-z][a-z\d]*")
_NUMBERED = pattern(r"([A-Za-z]+)[_-]?\d+[A-Za-z]{0,3}")
_PREFIX = pattern(r"([a-z][a-z\d]*)[_-]")
_NAMED_HEX = pattern(r"(?:[a-z]+[-_.]){1,3}[0-9a-f]{16,}")
_SERIAL = pattern(r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,}")
_TOKEN = pattern(r"[\w+/.~%:|-]+=*")
_SEPARATOR = pattern(r"[-_./:]")
_GROUPED = pattern(r"[A-Za-z\d]{4,6}(?:[- ][A-Za-z\d]{4,6}){2,}")
_TECHNICAL = pattern(
    r"""(?xi)
      (?:~|\.{1,2})?/.* | [a-z]:\\.* | --?[a-z][\w-]*(?:=.*)? | \.[a-z][\w.-]*    # paths, flags
    | [\w.+-]+@(?:[\w-]+\.)+(?:[a-z]{2,}|\d+)(?:[:/].*)?                          # addresses
    | [\w@./-]+\.(?:com|net|org|io|dev|cn|vn|local|internal|md|txt|json|ya?ml|toml|env|ini|conf
        |cfg|pem|key|crt|pub|p12|pfx|jks|kdbx|gpg|enc|age|py|[jt]sx?|go|rs|rb|java|sh|sql|html?
        |xml|jar|asc|log|csv|png|zip|gz|c|h|so)(?:[:\#/].*)?                      # files, hosts
    | [\w@/.-]*?[@=<>~^]+v?\d+(?:\.[\dx*]+)+\S* | (?-i:[a-z@/-]+)@(?:v\d+|\d\d?|2x)  # packages
    | \S+/\S*\.[a-z]{1,4} | @[\w-]+ | v\d+\.\d\S* | \*[\w-]+\*?                   # handles, tags
    | [a-z_-]{0,12}\d+(?:\.[\dx]+)+[\w+-]* | \d{4}-\d\d-\d\d.*                    # versions, dates
    | [~<>=+]*\d[\d.,]*\+?-?(?:[kmgt]i?b?|[smhd]|ms|x|st|nd|rd|th|px|r?em|bits?|bytes?|chars?
        |characters?|digits?|days?|hours?|min|mins|minutes?|words?)(?:[-/]\w+)*   # quantities
    | (?:argon|sha|md|aes|rsa|pbkdf|hmac|[hrep]s(?=256|384|512)|ed(?=25519)|x(?=25519|509|86)
        |x?chacha|blake|base(?=32|58|62|64)|utf|oauth|pkcs|wpa|tls|ssl|crc|fido|secp|rfc|iso|cve
        |scram-sha|ecdsa-p|bip|nist|fips|u?int|float|varchar|sm(?=[234])|bcrypt|ipv|gpio|es(?=20\d\d$))[-_]?\d[\w./+-]*
    | 1password\S* | 2fa | (?:pr|mr|issues?|bug|gh|[\w.-]+/[\w.-]+)?[\#!]\d+ | \#x?[0-9a-f]{3,8}
    | [a-z]+\#\d{5,} | pkcs\#.* | .*(?:%3A|%2C|%22\D|%20[a-z]|@@|c\+\+|\.\*|-\*|\*-[a-z]+-).*
    | (?-i:[A-Z]{2,10}-\d{1,6}) | \^.*\$ | .*(?:\[a-z|\[0-9|\(\?|\\[dws]|::|->|\]\().*
    """
)
# Like a handle, a package or an issue, but a password where a cue leads straight to it.
_TWO_FACED = pattern(r"@[A-Z][a-z]+\d{2,}|[A-Za-z]{3,}(?:@\d\d|#\d{5,})|[A-Z][a-z]+@[a-z]+\.\d+")
_SYMBOL = pattern(r"[!@#$%^&*+?~=;,<>()\[\]{}|\\]")
_CODE_SYMBOL = pattern(r"[=;,<>()\[\]{}|\\]")
_FAVOURITE_SYMBOL = pattern(r"[!@#$%^&*]")
_LOGIN_AT_HOST = pattern(r"[a-z][a-z\d_.-]+@[a-z][a-z\d.-]*(?::\S*)?")
_DECORATED = pattern(r"^[A-Za-z]+(?:@\d{3,}|[!#$&*](?:19|20)\d\d|\d{2,}[!@#$])[\w!@#$]*$")
_BRACKETED = pattern(r"(?=.*\d)[A-Z][\w()\[\]{}=;,<>]{6,}[!@#$%^&*]\w*")
_DIGIT = pattern(r"\d")
_DIGIT_IN_A_WORD = pattern(r"[A-Z]\d+(?=[A-Z]{2})|[a-z]\d+(?=[a-z]{2})")
_LEET = pattern(r"[a-z][0134578]{1,2}[a-z]")
_WORD_AND_NUMBER = pattern(
    r"[A-Za-z]{2,}[._-]?\d{3,}[A-Za-z]{0,3}|[a-z]{10,}\d\d|\d{3,}[A-Za-z]{3,}"
)
# Not the index of a host, as in "falcon02" and "oak-12".
_CHOSEN_NUMBER = pattern(r"[a-z][1-9]\d$|[a-z][_.-]?(?!00)\d{3,}$")
_TICKET = pattern(r"[A-Z]{2,4}\d{5,}")
_ROUTE = pattern(r"/(?:v\d|[a-z_-]{3,})/")
_NOT_LETTERS = pattern(r"[^A-Za-z]+")
_PHRASE = pattern(r"[A-Za-z]+(?:[ ._+-][A-Za-z\d]+)+!?")
_SAID_IN_PASSWORDS = ("password", "passwd", "pass", "pwd", "secret", "admin", "root", "login")
# No credential is judged by more of it than this.
_LONGEST = 400


class Shapes:
    """Tells placeholders, generated values and invented ones apart."""

    def __init__(self, rulebook: Rulebook, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._marks = lexicon.lists["stand_in_marks"]
        self._published = rulebook["published"]
        self.of = lru_cache(maxsize=1024)(self._classify)

    def is_stand_in(self, value: str) -> bool:
        """Whether the value is masked, a variable, a placeholder or somebody's example."""
        value = value[:_LONGEST]
        lower = value.lower()
        if _MASKED.search(value) or _REFERENCE.search(value) or not value.isascii():
            return True
        if any(map(lower.__contains__, self._marks)) or any(
            map(value.__contains__, self._published)
        ):
            return True
        if _FAVOURITE_SYMBOL.search(value):
            return False
        if len(value) >= 16 and (_COUNTING.search(lower) or len(set(value)) < 6):
            return True
        stand_ins = self._lexicon.lists["stand_ins"]
        return lower.removeprefix("my") in stand_ins or all(
            piece.lower() in stand_ins for piece in PIECE.findall(value)
        )

    def is_no_credential(self, value: str) -> bool:
        """Whether the value is a stand-in, or plainly a path, a version, a quantity or an id."""
        return (
            self.is_stand_in(value) or self._is_public(value) or bool(_TECHNICAL.fullmatch(value))
        )

    def is_generated(self, value: str) -> bool:
        """Whether a string that has a token's format is more than words or a placeholder."""
        # The limits are high, since a short random body can be pronounceable by chance.
        limit = 0.6 if value.islower() and len(_SEPARATOR.findall(value)) > 2 else 0.75
        is_one_run = value.isupper() and value.isalnum()
        worded = not is_one_run and self._lexicon.wordiness(value) >= limit
        return not worded and not self.is_stand_in(value)

    def is_invented(self, value: str) -> bool:
        """Whether a "human" value joins several words, not all of them an engineer's."""
        words = [piece.lower() for piece in PIECE.findall(value) if len(piece) > 3]
        words = [word for word in words if word.isalpha()]
        if sum(map(len, words)) < 8 or (len(words) < 2 and not value.islower()):
            return False
        return not all(map(self._lexicon.is_common, words))

    def _classify(self, value: str) -> Shape:
        value = without_escaped_quotes(value[:_LONGEST])
        if len(value) < 4 or self.is_stand_in(value):
            return "nothing"
        if value.isalpha() and self._lexicon.is_favoured(value):
            return "word"
        if value.lower() in self._lexicon.vocabulary:
            return "nothing"
        if value.isdigit():
            return "digits" if len(value) >= 6 else "code"
        if _FINGERPRINT.fullmatch(value):
            return "fingerprint"
        if _HEX.fullmatch(value) or UUID.fullmatch(value):
            return "nothing" if _PUBLIC.match(value) else "hex"
        if self._is_public(value):
            return "nothing"
        if _NAMED_HEX.fullmatch(value) or self._is_serial(value):
            return "hex"
        if " " in value:
            return self._spaced_shape(value)
        if _TWO_FACED.fullmatch(value):
            return "strong" if value[0].isupper() and "#" not in value else "mixed"
        technical = _TECHNICAL.fullmatch(value)
        if self._is_random(value) and (not technical or _is_base64_like_a_path(value)):
            return "random"
        return "nothing" if technical else self._chosen_shape(value)

    def _is_public(self, value: str) -> bool:
        prefix = _PREFIX.match(value)
        if prefix and len(value) >= 16 and prefix[1] in self._lexicon.lists["id_prefixes"]:
            return True
        return _PUBLIC.match(value) is not None

    def _is_serial(self, value: str) -> bool:
        return bool(_SERIAL.fullmatch(value)) and self._lexicon.wordiness(value) < 0.5

    def _is_random(self, value: str) -> bool:
        if len(value) < 16 or not _TOKEN.fullmatch(value):
            return False
        longest = max(_SEPARATOR.split(value), key=len)
        if len(longest) < 10 or longest.isdigit():
            grouped = _GROUPED.fullmatch(value) or len(value) >= 20
            return bool(grouped) and _is_jumbled(value) and self._lexicon.wordiness(value) < 0.25
        if "/" in value and (value.islower() or not _is_jumbled(value)):
            return False
        if value.islower() and len(longest) < 16 and self._lexicon.wordiness(value) > 0.25:
            return False  # A resource's name with a generated suffix.
        body = longest if len(longest) >= 20 else value
        wordiness = self._lexicon.wordiness(body)
        if len(body) >= 24 and body.isalnum() and len(_DIGIT_IN_A_WORD.findall(body)) >= 3:
            return wordiness < 0.7  # In one case, long runs of letters read as words by chance.
        if wordiness < 0.3 or not _is_jumbled(body):
            return wordiness < 0.3
        return wordiness < 0.55 and (len(body) >= 24 or _DIGIT.search(body) is not None)

    def _spaced_shape(self, value: str) -> Shape:
        if _GROUPED.fullmatch(value) and self._lexicon.wordiness(value) < 0.55:
            return "phrase"  # An app password, in groups of four.
        return self._phrase_shape(value) if _PHRASE.fullmatch(value) else "nothing"

    def _chosen_shape(self, value: str) -> Shape:
        """The shape of something that a person may have thought up."""
        if not any(map(str.isalpha, value)):
            return "mixed" if len(value) >= 7 and _FAVOURITE_SYMBOL.search(value) else "nothing"
        if _SYMBOL.search(value):
            return self._symbol_shape(value)
        if "/" in value or ":" in value:
            return "nothing"
        if _DIGIT.search(value):
            return self._alphanumeric_shape(value)
        if not value.isalpha():
            return self._phrase_shape(value)
        pieces = [piece.lower() for piece in PIECE.findall(value)]
        if len(value) >= 10 and _is_jumbled(value) and self._lexicon.wordiness(value) < 0.3:
            return "mixed"
        if len(value) < 6 or not self._lexicon.lists["engineering"].isdisjoint(pieces):
            return "nothing"
        return "nothing" if all(map(self._lexicon.is_common, pieces)) else "word"

    def _symbol_shape(self, value: str) -> Shape:
        has_digit = _DIGIT.search(value)
        if _CODE_SYMBOL.search(value):
            noisy = _FAVOURITE_SYMBOL.search(value) and self._is_noise(value)
            if not noisy and _BRACKETED.fullmatch(value):
                return "mixed"
            return "strong" if noisy else "nothing"
        if len(value) < 6 or (("/" in value or ":" in value) and not self._is_noise(value)):
            return "nothing"
        if _LOGIN_AT_HOST.fullmatch(value):
            return "mixed" if _LEET.search(value) else "nothing"
        if has_digit:
            # In one case, letters, digits and a symbol are as often a reference or a formula.
            one_case = value.islower() or value.isupper()
            marked = _FAVOURITE_SYMBOL.search(value) and "." not in value
            chosen = _DECORATED.search(value) if one_case else marked or self._is_noise(value)
            return "strong" if chosen and len(value) >= 7 else "mixed"
        words = _NOT_LETTERS.split(value.lower())
        if all(not word or self._lexicon.is_common(word) for word in words):
            return "nothing"
        return "strong" if len(value) >= 10 and _is_jumbled(value) else "mixed"

    def _is_noise(self, value: str) -> bool:
        one_case = value.islower() or value.isupper()
        if len(value) < (32 if one_case else 10) or not _is_jumbled(value):
            return False
        return self._lexicon.wordiness(value) < 0.35 and value.count(",") < 2

    def _alphanumeric_shape(self, value: str) -> Shape:
        if value.startswith("0x"):
            return "nothing"
        if len(value) < 6:
            return "short" if _SHORT.fullmatch(value) else "nothing"
        numbered = _NUMBERED.fullmatch(value)
        if numbered and numbered[1].lower() in self._lexicon.lists["numbered"]:
            return "mixed"
        if _CHOSEN_NUMBER.search(value) and self._lexicon.is_favoured(value):
            return "human"
        pieces = PIECE.findall(value)
        words = [piece.lower() for piece in pieces if len(piece) > 1 and not piece.isdigit()]
        one_case = value.islower() or value.isupper()
        if _WORD_AND_NUMBER.fullmatch(value):
            is_name = (one_case and _SEPARATOR.search(value)) or _TICKET.fullmatch(value)
            return "mixed" if is_name else "human"
        if "." in value and all(part[:1].isalpha() for part in value.split(".")) and one_case:
            return "nothing"
        if len(value) >= 8 and _is_jumbled(value) and self._lexicon.wordiness(value) < 0.4:
            return "mixed" if one_case else "strong"
        if len(words) > 1 and all(map(self._lexicon.is_common, words)):
            return "nothing" if one_case or not value[-2:].isdigit() else "human"
        if one_case and _SEPARATOR.search(value):
            # People put "password" itself into one, beside a favourite word and a number.
            is_chosen = value[-2:].isdigit() and any(map(self._lexicon.is_favoured, words))
            telling = [word for word in words if not (is_chosen and word in _SAID_IN_PASSWORDS)]
            named = value.isupper() or not self._lexicon.lists["engineering"].isdisjoint(telling)
            return "nothing" if named or len(words) < 2 else "mixed"
        return "human" if not one_case and len(value) >= 9 and value[-2:].isdigit() else "mixed"

    def _phrase_shape(self, value: str) -> Shape:
        words = [word for word in _NOT_LETTERS.split(value.lower()) if word]
        lists = self._lexicon.lists
        if len(words) >= 12:
            recovery = len(set(words)) >= 9 and lists["function_words"].isdisjoint(words)
            return "phrase" if recovery else "nothing"
        if value.isupper() or not lists["engineering"].isdisjoint(words):
            return "nothing"
        uncommon = sum(len(word) > 2 and self._lexicon.is_evocative(word) for word in words)
        if len(words) + value[-1].isdigit() >= 3 and lists["function_words"].isdisjoint(words):
            return "phrase" if uncommon or (len(words) >= 4 and "-" in value) else "nothing"
        return "phrase" if uncommon >= 2 else "nothing"


def _is_jumbled(value: str) -> bool:
    """Whether the value often switches between capitals, small letters and digits."""
    chunks = _SEPARATOR.split(value)
    switches = len(PIECE.findall(value)) - len(chunks)
    return switches >= max(3, len(value) // 5)


def _is_base64_like_a_path(value: str) -> bool:
    is_long = len(value) >= 24 or value.endswith("=")
    is_a_path = "." in value or _ROUTE.match(value)
    return value[0] in "/-" and not is_a_path and is_long and _is_jumbled(value)
