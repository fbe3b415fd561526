"""Input past these limits is refused at once."""

MAX_TEXT_BYTES = 10_000_000
MAX_FILE_BYTES = 4_000_000_000  # unpacked
MAX_CLASSES = 1000  # more than this is usually the wrong column
