"""A trained model: how it reads columns, the steps that give its answers, and its file."""

from bpnn.model.encoding import CategoryInput, Classes, Encoding, NumberInput, Numbers
from bpnn.model.file import load
from bpnn.model.model import Margins, Model, Record
from bpnn.model.steps import Affine, Clip, Curve, Network, Softmax, Step, Steps, Sum, apply_steps

__all__ = [
    "Affine",
    "CategoryInput",
    "Classes",
    "Clip",
    "Curve",
    "Encoding",
    "Margins",
    "Model",
    "Network",
    "NumberInput",
    "Numbers",
    "Record",
    "Softmax",
    "Step",
    "Steps",
    "Sum",
    "apply_steps",
    "load",
]
