"""Files and pasted text, as they arrive."""

from bs4 import UnicodeDammit

MAX_SOURCE_BYTES = 256 * 1024
TOO_LARGE = f"The code is larger than {MAX_SOURCE_BYTES // 1024} KiB. Submit only your solution."


def decode_text(data: bytes) -> str:
    """The one place where users' bytes become text."""
    if not data:  # bs4 logs a warning about nothing
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def encode_text(text: str) -> bytes:
    """Typed text as bytes to store. A lone surrogate, which JSON can carry, becomes its escape."""
    return text.encode(errors="backslashreplace")
