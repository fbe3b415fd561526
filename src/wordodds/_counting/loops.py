"""The inner loops of counting, compiled by numba. You can follow the course without reading them.

Each is plain Python over flat arrays that the caller allocates, which keeps compiling quick.
Text number t occupies the positions from bounds[t] up to bounds[t + 1].

Words and n-grams get their numbers from a hash table with linear probing: `keys[number]` says
what a number stands for, and `slots` holds number + 1 at or after the key's first slot, 0 if free.
"""

import numpy as np
from numba.extending import register_jitable

Array = np.ndarray
LOW_31 = 2**31 - 1  # an n-gram's key holds two numbers of 31 bits
LOW_49 = 2**49 - 1  # a word's key holds eight letters of 7 bits: all but the first of them
INEXACT = 2**60  # marks the key of a word that does not fit, so that others may share it
SPACE = ord(" ")
unsigned = np.uintp  # such an index spares numba the test for a negative one


@register_jitable
def first_slot(key: int) -> int:
    """Scramble a key. The factors are small enough that nothing overflows 64 bits."""
    return ((key >> 31) * 1_640_531_527 + (key & LOW_31) * 1_327_217_885) >> 16


def fill_slots(slots: Array, keys: Array, first: int, size: int) -> None:
    """Enter the numbers from `first` to `size` in a new, empty table."""
    mask = len(slots) - 1
    for number in range(first, size):
        slot = first_slot(keys[number]) & mask
        while slots[slot]:
            slot = (slot + 1) & mask
        slots[slot] = number + 1


def number_words(
    codes: Array, bounds: Array, roles: Array, shortest: int,
    slots: Array, keys: Array, size: int, letters: Array, starts: Array,
    ids: Array, id_bounds: Array,
) -> int:  # fmt: skip
    """Write the number of each word to `ids`, and return how many distinct words are known.

    roles[code] says what a character does: 0 parts words; a positive number is the letter to add
    to a word (in lower case, say); a negative one, negated, is a token of its own.
    Word number w is spelled in `letters` from starts[w], with a space after it.
    """
    mask = len(slots) - 1
    out = id_bounds[0]
    for text in range(len(bounds) - 1):
        at, end = bounds[text], bounds[text + 1]
        while at < end:
            role = roles[codes[unsigned(at)]]
            start = at
            at += 1
            if role == 0:
                continue
            key = bits = abs(role)
            while role > 0 and at < end:
                role = roles[codes[unsigned(at)]]
                if role <= 0:
                    break
                key = ((key & LOW_49) << 7) ^ (key >> 49) ^ role
                bits |= role
                at += 1
            length = at - start
            if length < shortest:
                continue
            # Eight ASCII letters fit in the key. Any other word must be compared letter by letter.
            if length > 8 or bits > 127:
                key |= INEXACT

            slot = first_slot(key) & mask
            while True:
                word = slots[unsigned(slot)] - 1
                if word < 0:
                    word = size
                    size += 1
                    slots[slot], keys[word] = size, key
                    for i in range(length):
                        letters[starts[word] + i] = abs(roles[codes[unsigned(start + i)]])
                    letters[starts[word] + length] = SPACE
                    starts[size] = starts[word] + length + 1
                    break
                if keys[unsigned(word)] == key:
                    if key < INEXACT:
                        break
                    spelled, i = starts[word], 0
                    while i < length:
                        if letters[unsigned(spelled + i)] != abs(roles[codes[unsigned(start + i)]]):
                            break
                        i += 1
                    if i == length and letters[spelled + i] == SPACE:
                        break
                slot = (slot + 1) & mask
            ids[unsigned(out)] = word
            out += 1
        id_bounds[text + 1] = out
    return size


def number_characters(
    codes: Array, bounds: Array, roles: Array, numbers: Array, size: int,
    ids: Array, id_bounds: Array,
) -> int:  # fmt: skip
    """Like `number_words`, for single characters. Two or more spaces of any kind become one " ".

    roles[code] is the character to use, negated for a space. numbers[character] is its number + 1.
    """
    out = id_bounds[0]
    for text in range(len(bounds) - 1):
        at, end = bounds[text], bounds[text + 1]
        while at < end:
            role = roles[codes[unsigned(at)]]
            at += 1
            while at < end and role & roles[codes[unsigned(at)]] < 0:  # both are negative
                role = -SPACE
                at += 1
            if numbers[abs(role)] == 0:
                size += 1
                numbers[abs(role)] = size
            ids[unsigned(out)] = numbers[abs(role)] - 1
            out += 1
        id_bounds[text + 1] = out
    return size


def count_ngrams(
    ids: Array, bounds: Array, shortest: int, longest: int,
    slots: Array, keys: Array, size: int, lengths: Array, totals: Array, written: Array,
    grams: Array, columns: Array, counts: Array, row_bounds: Array,
) -> int:  # fmt: skip
    """Write one sparse row per text, and return how many distinct n-grams are known.

    A 1-gram's number is its token's. A longer one has the key (all but its last token, last token).
    written[gram] is the last place it was put, plus one. `counts` and `totals` may be empty.
    """
    mask = len(slots) - 1
    out = row_bounds[0]
    for text in range(len(bounds) - 1):
        start, row_start = bounds[text], out
        for i in range(bounds[text + 1] - start):
            grams[i] = ids[unsigned(start + i)]
        for n in range(1, longest + 1):
            fitting = bounds[text + 1] - start - n + 1
            for i in range(fitting if n > 1 else 0):
                key = (grams[i] << 31) | ids[unsigned(start + i + n - 1)]
                slot = first_slot(key) & mask
                gram = slots[unsigned(slot)] - 1
                while gram >= 0 and keys[unsigned(gram)] != key:
                    slot = (slot + 1) & mask
                    gram = slots[unsigned(slot)] - 1
                if gram < 0:
                    gram = size
                    size += 1
                    slots[slot], keys[gram], lengths[gram] = size, key, n
                grams[i] = gram
            for i in range(fitting if len(totals) else 0):
                totals[unsigned(grams[i])] += 1
            for i in range(fitting if n >= shortest else 0):
                # No `if` here: whether an n-gram is new to its row is too hard for a CPU to guess.
                place = written[unsigned(grams[i])]
                is_new = place <= row_start
                out += is_new
                written[unsigned(grams[i])] = place = max(place, out * is_new)
                columns[unsigned(place - 1)] = grams[i]
                if len(counts):
                    counts[unsigned(place - 1)] += 1
        row_bounds[text + 1] = out
    return size


def renumber(ids: Array, counts: Array, bounds: Array, new_ids: Array) -> int:
    """Replace each id by new_ids[id], in place, dropping -1. Return how many are left."""
    out = start = 0
    for text in range(1, len(bounds)):
        for at in range(start, bounds[text]):
            new = new_ids[unsigned(ids[unsigned(at)])]
            ids[unsigned(out)] = new
            if len(counts):
                counts[unsigned(out)] = counts[unsigned(at)]
            out += new >= 0
        start, bounds[text] = bounds[text], out
    return out
