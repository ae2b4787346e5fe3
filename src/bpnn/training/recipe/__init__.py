"""The default recipe: several kinds of network, blended by how they do on held-out rows.

docs/recipe.md describes it and measures each part.
"""

from bpnn.training.recipe.fit import fit_recipe

__all__ = ["fit_recipe"]
