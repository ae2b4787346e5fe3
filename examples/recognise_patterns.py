"""Pattern recognition: ten digits on a 3 x 5 grid, seen through noise."""

import numpy as np

from bpnn import BPClassifier

PICTURE = """
### .#. ### ### #.# ### ### ### ### ###
#.# ##. ..# ..# #.# #.. #.. ..# #.# #.#
#.# .#. ### ### ### ### ### ..# ### ###
#.# .#. #.. ..# ..# ..# #.# ..# #.# ..#
### ### ### ### ..# ### ### ..# ### ###
"""
glyphs = zip(*(line.split() for line in PICTURE.strip().splitlines()), strict=True)
clean = np.array([[dot == "#" for dot in "".join(glyph)] for glyph in glyphs])
rng = np.random.default_rng(0)


def noisy(count):
    digits = rng.integers(10, size=count)
    return clean[digits] + rng.normal(0, 0.2, (count, 15)), digits


network = BPClassifier(preset="matlab", hidden=20, random_state=0).fit(*noisy(1000))
print(f"accuracy on new noisy digits: {network.score(*noisy(2000)):.3f}")
