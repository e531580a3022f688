"""One run as a study makes it, without the study."""

from hbfs.run.narrowed import NarrowedScorer
from hbfs.run.run import run
from hbfs.run.splits import protocol_split
from hbfs.run.streams import stream
from hbfs.spec.protocol import Protocol


def split_of(dataset, protocol, seed=0, number=0):
    rng = stream("split", seed, dataset.digest, number)
    return protocol_split(dataset, Protocol.named(protocol), rng)


def run_once(optimizer, name, dataset, settings, protocol, seed=0, number=0):
    rng = stream("search", seed, dataset.digest, number, name)
    return run(optimizer, dataset, settings, split_of(dataset, protocol, seed, number), rng)


def heldout_score(result, dataset, protocol, seed=0, number=0):
    fold = split_of(dataset, protocol, seed, number).heldout
    return NarrowedScorer(dataset, [fold], result.settings, [result.mask]).score(result.mask)
