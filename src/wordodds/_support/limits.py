"""Input past these limits is refused at once."""

from collections.abc import Sequence

from wordodds.core.errors import InputError

MAX_TEXT_BYTES = 10_000_000
MAX_FILE_BYTES = 4_000_000_000  # unpacked
MAX_CLASSES = 1000  # more than this is usually the wrong column


def check_text_sizes(texts: Sequence[str]) -> None:
    """Refuse a text of more than MAX_TEXT_BYTES in UTF-8, where a character takes up to four."""
    if 4 * max(map(len, texts), default=0) <= MAX_TEXT_BYTES:
        return
    if any(len(text.encode(errors="replace")) > MAX_TEXT_BYTES for text in texts):
        raise InputError("A text is over 10 MB, which is the limit.")
