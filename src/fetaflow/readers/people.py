"""One spelling for each person: first initial and surname."""

import re
import unicodedata

_NOTE = re.compile(r"\(.*?\)")
_TEX_ACCENT = re.compile(r"""\\(?:["'`^~=.]|[cvuHkr](?=[ {]) ?)|[\\{}]""")
_SUFFIX = re.compile(r"[ ,]+(?:(?i:jr|sr)|II|III|IV|\d{4})\.?(?=,|$)")
_TITLE = re.compile(r"^(?:Dr|Prof|Mr|Mrs|Ms)\.? +")
_INITIALS = re.compile(r"(?:[A-Z][.-]*){1,3}")
# Letters that Unicode does not take apart into a base and an accent, and marks that are typed many ways.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"'": "", "\u2019": "", "\u2010": "-", "\u2013": "-"}
)


def initial_and_surname(name: str) -> str:
    """The key that a person's spellings share. The surname is its last word, so `van` can sit anywhere.

    >>> {initial_and_surname(name) for name in ("Müller, J.", "John W. Muller", "J.Müller", "Muller JW")}
    {'J. Muller'}
    """
    letters = unicodedata.normalize("NFKD", _TEX_ACCENT.sub("", _NOTE.sub("", name)))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter)).strip()
    bare = _TITLE.sub("", _SUFFIX.sub("", bare))
    family, comma, given = bare.partition(",")
    if not comma:
        words = bare.split()
        if len(words) > 1 and _INITIALS.fullmatch(words[-1]) and not _is_shouted(words):
            initials = next(index for index in range(1, len(words)) if _INITIALS.fullmatch(words[index]))
            family, given = " ".join(words[:initials]), words[initials]
        else:
            given, _, family = bare.replace(".", " ").strip().rpartition(" ")
    surname = "".join(_fold(family).replace(".", " ").split()[-1:]).title()
    initial = next((letter for letter in _fold(given) if letter.isalpha()), "").upper()
    key = f"{initial}. {surname}" if initial and surname else surname
    return unicodedata.normalize("NFC", key) or name


def _is_shouted(words: list[str]) -> bool:
    """In `J. LEE` and `JOHN LEE`, the capitals at the end are a surname."""
    return words[0].isupper() and words[-1].isalpha() and len(words[-1]) > 1


def _fold(text: str) -> str:
    return text.casefold().translate(_PLAIN)
