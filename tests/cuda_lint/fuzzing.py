"""What the seeded fuzz tests share."""

import os
import re

_PIECE = re.compile(r"\w+|\s+|.")


def seeds(usual):
    """So many seeds, or as many as CUDA_LINT_FUZZ asks for."""
    return range(int(os.environ.get("CUDA_LINT_FUZZ", usual)))


def mutated(text, inserted, chance):
    """The text with a few of its words removed, or replaced by one of `inserted` or by another of its own."""
    pieces = _PIECE.findall(text) or [""]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(pieces))
        word = chance.choice(inserted if chance.random() < 0.5 else pieces)
        pieces[at] = chance.choice(["", word, pieces[at] + word])
    return "".join(pieces)
