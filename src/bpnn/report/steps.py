"""A Trace laid out in the order in which a student would work it."""

from collections.abc import Iterator

import numpy as np

from bpnn.messages import Message
from bpnn.report.grids import Grid
from bpnn.study.trace import Trace

# Each function, and its slope in terms of the unit's output o.
_UNITS = {
    "sigmoid": ("1/(1+exp(-{a}net))", "{a}o(1-o)"),
    "tanh": ("tanh(net)", "1-o*o"),
    "relu": ("max(net, 0)", "[net>0]"),
    "silu": ("net/(1+exp(-net))", "(o+(1-o)/(1+exp(-net)))"),
    "piecewise": ("min(max(net, 0), 1)", "[0<net<1]"),
    "linear": ("net", "1"),
    "softmax": ("exp(net)/Σexp(net)", ""),
}


def trace_blocks(trace: Trace) -> Iterator[str | Grid]:
    last = len(trace.layers)
    names = [[f"x{i + 1}" for i in range(len(trace.inputs))]]
    for number, layer in enumerate(trace.layers, 1):
        letter = "y" if number == last else "h" if last == 2 else f"h{number}."
        names.append([f"{letter}{j + 1}" for j in range(len(layer.outputs))])
    steep = "" if trace.steepness == 1 else f"{trace.steepness:g}*"
    units = [[text.format(a=steep) for text in _UNITS[layer.activation]] for layer in trace.layers]

    inputs = [f"{x} = {name}" for x, name in zip(names[0], trace.input_names, strict=True)]
    yield _grid(
        Message("Row {row}: the inputs.", row=trace.row),
        inputs,
        {Message("value"): trace.raw_inputs, Message("scaled"): trace.inputs},
    )
    for number, layer in enumerate(trace.layers, 1):
        title = Message(
            "Forward, layer {number}: net = Σ w*input - θ, and o = {f}.",
            number=number,
            f=units[number - 1][0],
        )
        weights = {
            f"w({name})": row for name, row in zip(names[number - 1], layer.weights, strict=True)
        }
        yield _grid(
            title,
            names[number],
            weights | {"θ": layer.thresholds, "net": layer.nets, "o": layer.outputs},
        )
    outputs = trace.layers[-1].outputs
    yield _grid(
        Message(
            "The error: E = {formula} = {error:.6f}.",
            formula=Message("cross-entropy") if trace.entropy else "Σ(t - o)^2 / 2",
            error=trace.error_before,
        ),
        [f"{y} = {name}" for y, name in zip(names[-1], trace.target_names, strict=True)],
        {"t": trace.targets, "o": outputs, "t - o": trace.targets - outputs},
    )
    for number, layer in reversed(list(enumerate(trace.layers, 1))):
        slope = units[number - 1][1].replace("1-o*o", "(1-o*o)")
        rule = (
            f"{slope} * Σ w*δ({', '.join(names[number + 1])})"
            if number < last
            else f"{slope} * (t - o)"
        )
        if number == last and trace.entropy:
            rule = f"{steep}(t - o)" if layer.activation == "sigmoid" else "t - o"
        title = Message(
            "Backward, layer {number}: δ = {rule}; Δw = η*δ*input and Δθ = -η*δ, with "
            "η = {rate:g}.",
            number=number,
            rule=rule,
            rate=trace.rate,
        )
        changes = {
            f"Δw({name})": row
            for name, row in zip(names[number - 1], layer.weight_changes, strict=True)
        }
        yield _grid(
            title, names[number], {"δ": layer.deltas} | changes | {"Δθ": layer.threshold_changes}
        )
    yield Message(
        "With these changes added, E on this row is {error:.6f}.", error=trace.error_after
    )


def _grid(title: Message, names: list[str], columns: dict[str, np.ndarray]) -> Grid:
    rows = [
        [name, *(f"{values[row] + 0:.6f}" for values in columns.values())]
        for row, name in enumerate(names)
    ]
    return Grid(["", *columns], rows, title)
