"""A fit of the default recipe in the words of a methods section."""

from bpnn.messages import Message
from bpnn.training.describe import describe_layers
from bpnn.training.recipe.blend import Bag, Blend
from bpnn.training.recipe.candidates import Parts
from bpnn.training.recipe.members import Member
from bpnn.training.recipe.ranges import NEAR, REACH
from bpnn.training.recipe.views import View


def describe_blend(blend: Blend, parts: Parts) -> list[Message]:
    sentences = [
        Message(
            "The model is a weighted mean of networks on standardised inputs, one of each kind "
            "for each of {folds:# fold|# folds} of the training rows. The weights were chosen on "
            "the rows that each had held out.",
            folds=len(blend.bags[0].members),
        )
    ]
    for bag, share in zip(blend.bags, blend.shares.mean(axis=1), strict=True):
        sentences += [_describe_bag(bag, share), *_describe_logs(bag.candidate.view)]
        sentences.append(bag.candidate.training)
    if blend.sharpness is not None:
        sentences.append(
            Message(
                "Probabilities were calibrated on held-out rows, at a temperature of {value:.2f}.",
                value=1 / blend.sharpness,
            )
        )
    return [*sentences, _describe_range(blend.bags[0].candidate.view, parts)]


def describe_single(bag: Bag, member: Member, parts: Parts) -> list[Message]:
    chosen = Message(
        "It is the best of {count:# network|# networks} on standardised inputs, of a size and kind "
        "chosen by cross-validation.",
        count=len(bag.members),
    )
    layers, beyond = (
        describe_layers(member.network.shape),
        _describe_range(bag.candidate.view, parts),
    )
    return [layers, chosen, bag.candidate.training, beyond]


def describe_cost(single_error: float, blend_error: float) -> Message:
    excess = (single_error + 1e-9) / (blend_error + 1e-9) - 1
    if excess < 0.005:
        return Message(
            "On held-out training rows, a single network was as accurate as the default blend."
        )
    return Message(
        "On held-out training rows, a single network's error was {excess:.0%} higher than that of "
        "the default blend. Leave out --single if you do not need a formula.",
        excess=excess,
    )


def _describe_bag(bag: Bag, share: float) -> Message:
    shape = bag.members[0].network.shape
    if len(shape.sizes) == 2:
        return Message("Ridge regression has {share:.0%} of the weight.", share=share)
    return Message(
        "Networks with {sizes} hidden {activation} units have {share:.0%} of the weight.",
        sizes="-".join(map(str, shape.sizes[1:-1])),
        activation=shape.activations[0],
        share=share,
    )


def _describe_logs(view: View) -> list[Message]:
    inputs = Message("They take the logarithm of each input that spans a wide positive range.")
    targets = Message("They predict on a logarithmic scale.")
    return [inputs] * view.logs_inputs + [targets] * view.logs_targets


def _describe_range(view: View, parts: Parts) -> Message:
    if view.classifies or not (parts.trend and view.measured.any()):
        return Message(
            "Inputs are held to within {near:.0%} of the width of their training range.", near=NEAR
        )
    return Message(
        "Where an input is outside its training range by more than {near:.0%} of that range's "
        "width, a ridge regression continues the trend, up to {reach:g} widths; further out the "
        "prediction stays the same.",
        near=NEAR,
        reach=REACH,
    )
