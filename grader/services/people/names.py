"""A name's parts, for the systems that keep them apart."""

import re

_SUFFIX = re.compile(r"[JS]n?r\.?|II|III|IV|Ph\.?D\.?|M\.D\.|Esq\.?|JR\.?|SR\.?|[js]r\.?")


def split_name(name: str) -> tuple[str, str, str]:
    """Given names, surname and suffix, from "First Last, Jr.", "Last, First, Jr." and their like."""
    parts: list[list[str]] = []
    suffixes = []
    for words in (part.split() for part in name.split(",")):
        while words and (parts or len(words) > 1) and _SUFFIX.fullmatch(words[-1]):
            suffixes.append(words.pop())
        if words:
            parts.append(words)
    if len(parts) == 1:
        words = parts[0]
        start = len(words) - 1
        while start > 1 and words[start - 1].islower() and not words[0].islower():  # as in "van der"
            start -= 1
        parts = [words[start:], words[:start]]
    surname, given, *rest = [" ".join(words) for words in parts] or ["", ""]
    return given, surname, ", ".join(rest + suffixes)


def given_name_first(name: str) -> str:
    given, surname, suffix = split_name(name)
    return ", ".join(filter(None, (f"{given} {surname}".strip(), suffix)))
