"""A training script to try `seedtui run command` on: a perceptron that can lean on a shortcut."""

import argparse
import json
import random

parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int, required=True)
parser.add_argument("--draw", type=int, default=1)
arguments = parser.parse_args()

world, luck = random.Random(arguments.draw), random.Random(arguments.seed)


def make_rows(count, shortcut):
    labels = [world.choice((-1, 1)) for _ in range(count)]
    return [([world.gauss(label, 1), world.gauss(shortcut * label, 1)], label) for label in labels]


def margin(weights, inputs, label):
    return label * sum(weight * value for weight, value in zip(weights, inputs, strict=True))


training, held_out, shifted = make_rows(300, 1.5), make_rows(1000, 1.5), make_rows(1000, 0)
weights = [luck.gauss(0, 1), luck.gauss(0, 1)]
for inputs, label in luck.sample(training, len(training)):
    if margin(weights, inputs, label) <= 0:
        weights = [old + 0.2 * label * value for old, value in zip(weights, inputs, strict=True)]

sets = {"held_out": held_out, "shifted": shifted}
accuracy = {
    name: sum(margin(weights, *row) > 0 for row in rows) / 1000 for name, rows in sets.items()
}
print(json.dumps(accuracy))
