"""Back-propagation in plain NumPy, written to be read beside docs/backpropagation.md.

The numbers in the comments are that page's equations. bpnn's kernels are tested against this file.
"""

import numpy as np


def sigmoid(net):
    return 1 / (1 + np.exp(-net))


def softmax(net):
    powers = np.exp(net - net.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


# Each function f(net), and its slope f'(net) given the net input and the output.
UNITS = {
    "sigmoid": (sigmoid, lambda net, out: out * (1 - out)),
    "tanh": (np.tanh, lambda net, out: 1 - out**2),
    "relu": (lambda net: np.maximum(net, 0), lambda net, out: net > 0),
    "silu": (lambda net: net * sigmoid(net), lambda net, out: out + sigmoid(net) * (1 - out)),
    "piecewise": (lambda net: np.clip(net, 0, 1), lambda net, out: (net > 0) & (net < 1)),
    "linear": (lambda net: net, lambda net, out: 1),
    "softmax": (softmax, None),  # only with cross-entropy, which cancels its slope
}


class Network:
    def __init__(self, weights, biases, units, cross_entropy=False):
        """Per layer: a matrix of shape (inputs, units), the biases, and a name from UNITS."""
        self.weights = [np.array(matrix, dtype=float) for matrix in weights]
        self.biases = [np.array(vector, dtype=float) for vector in biases]
        self.units, self.cross_entropy = units, cross_entropy

    def forward(self, x):
        """Each layer's net inputs, and its outputs after the inputs. x has a row per case."""
        nets, outs = [], [x]
        for weights, biases, unit in zip(self.weights, self.biases, self.units, strict=True):
            nets.append(outs[-1] @ weights + biases)  # (1)
            outs.append(UNITS[unit][0](nets[-1]))  # (2)
        return nets, outs

    def gradients(self, x, targets):
        """dE/dW and dE/db for each layer, averaged over the rows."""
        nets, outs = self.forward(x)
        delta = outs[-1] - targets  # (3) and (8)
        gradients = []
        for layer in reversed(range(len(self.weights))):
            if not (self.cross_entropy and layer == len(self.weights) - 1):
                delta = delta * UNITS[self.units[layer]][1](nets[layer], outs[layer + 1])  # (4)
            gradients.insert(0, (outs[layer].T @ delta / len(x), delta.mean(axis=0)))  # (6)
            delta = delta @ self.weights[layer].T  # (5)
        return gradients

    def train(self, x, targets, rate, epochs, batch=1):
        for _ in range(epochs):
            for start in range(0, len(x), batch):
                rows = slice(start, start + batch)
                for layer, (dw, db) in enumerate(self.gradients(x[rows], targets[rows])):
                    self.weights[layer] -= rate * dw  # (7)
                    self.biases[layer] -= rate * db
        return self


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    x, xor = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0], [1], [1], [0]])
    start = [rng.normal(size=(2, 4)), rng.normal(size=(4, 1))], [np.zeros(4), np.zeros(1)]
    network = Network(*start, ["sigmoid", "sigmoid"]).train(x, xor, rate=0.5, epochs=5000)
    print(network.forward(x)[1][-1].round(2).ravel())
