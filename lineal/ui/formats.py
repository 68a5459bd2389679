"""Numbers and names for people to read."""

from lineal.sizes import format_size


def duration(microseconds: float) -> str:
    """
    >>> [duration(each) for each in (420, 12_300, 4_560_000, 125e6, 7300e6)]
    ['0.42 ms', '12 ms', '4.6 s', '2 min 5 s', '2 h 1 min']
    """
    seconds = microseconds / 1e6
    if seconds < 0.00995:
        return f"{seconds * 1000:.{2 if seconds < 0.001 else 1}f} ms"
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(int(seconds), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def size(count: int) -> str:
    return f"{count} B" if count < 1024 else format_size(count)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "task"), counted(1200, "task")
    ('1 task', '1,200 tasks')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clipped(text: str, most: int) -> str:
    """On one line, with the middle left out, since a call site's end matters too.

    >>> clipped("a_very_long_name.py:12", 12)
    'a_very…py:12'
    """
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[most // 2 + 1 - most :]}"
