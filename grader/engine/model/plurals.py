"""A number with its noun."""


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def miscounted(got: int, want: int, noun: str) -> str:
    return f"there {'is' if got == 1 else 'are'} {count(got, noun)}, but should be {want}"
