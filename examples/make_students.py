"""Write students.xlsx: 410 simulated people. No row describes a real person."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 410
rng = np.random.default_rng(2027)
male = rng.random(ROWS) < 0.6
height = np.where(male, rng.normal(173.5, 6.0, ROWS), rng.normal(162.0, 5.4, ROWS))
body_mass_index = np.where(male, 21.8, 20.0) * rng.lognormal(0, 0.11, ROWS)


def likes(share_of_men: float, share_of_women: float) -> np.ndarray:
    return np.where(rng.random(ROWS) < np.where(male, share_of_men, share_of_women), "yes", "no")


students = pd.DataFrame(
    {
        "id": np.arange(1, ROWS + 1),
        "sex": np.where(male, "male", "female"),
        "height": height.round(),
        "weight": (body_mass_index * (height / 100) ** 2).round(1),
        "likes_maths": likes(0.55, 0.45),
        "likes_literature": likes(0.40, 0.60),
        "likes_sport": likes(0.70, 0.45),
    }
)
students.to_excel(Path(__file__).with_name("students.xlsx"), sheet_name="simulated", index=False)
