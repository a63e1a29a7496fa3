import numpy as np

from errata.search.encoders import normalized
from errata.search.vectors import SHORTLIST, Vectors


def test_a_large_store_scores_its_best_records_as_a_small_one_does():
    chance = np.random.default_rng(0)
    runs = [normalized(chance.normal(size=(3, 64))) for _ in range(3 * SHORTLIST)]
    large, query = Vectors(), runs[-100][1:2]
    for slot, rows in enumerate(runs):
        large.add(slot, rows)

    def alone(slot):
        small = Vectors()
        small.add(slot, runs[slot])
        return small.cosines(query)[0]

    best = np.argsort(-large.cosines(query))[:5]
    assert best.tolist() == sorted(range(len(runs)), key=alone, reverse=True)[:5]
    assert np.allclose(large.cosines(query)[best], list(map(alone, best)), atol=1e-5)
