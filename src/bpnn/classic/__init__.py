"""The networks of the textbook, in plain NumPy, written to be read.

`checks` holds all the checking of inputs, so that each other file is only its learning rule.
"""

from bpnn.classic.delta import DeltaRule
from bpnn.classic.elman import Elman
from bpnn.classic.hebbian import Hebb, Oja
from bpnn.classic.hopfield import Hopfield
from bpnn.classic.neuron import Neuron
from bpnn.classic.perceptron import Perceptron

__all__ = ["DeltaRule", "Elman", "Hebb", "Hopfield", "Neuron", "Oja", "Perceptron"]
