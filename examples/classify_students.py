"""Classification: sex from height, weight and interests, in 410 simulated rows."""

from pathlib import Path

import bpnn

study = bpnn.train(Path(__file__).with_name("students.xlsx"), target="sex", preset="textbook")
print(f"cross-validated AUC: {study.summary['scores']['sex']['auc']['value']:.3f}")

interests = {"likes_maths": "yes", "likes_literature": "yes", "likes_sport": "no"}
print(study.model.predict([{"height": 158, "weight": 48} | interests]).iloc[0, -4:-1].to_string())
