"""Loose floors under the benchmarks' figures, on their model-labelled sets."""

from statistics import mean

from benchmarks import actions, feedback, learning, recall, sets


def test_recall_with_minilm(minilm):
    with recall.stored(minilm, sets.records("recall")) as store:
        at_3, reached, _, characters, silent = recall.figures(store.outcomes(sets.prompts("recall")))
    assert at_3 >= 0.6
    assert reached >= 0.75
    assert characters <= 600
    assert silent >= 0.8


def test_recall_at_actions_with_minilm(minilm):
    _, arrives, fitting, _ = actions.figures(minilm, "recall")
    assert arrives >= 0.85
    assert fitting >= 0.35


def test_links_and_pruning_with_minilm(minilm):
    shown, linked, written = learning.links(minilm).values()
    assert mean(shown) >= 0.75 and mean(linked) >= 0.5 and len(written) <= 70
    pairs = learning.pairs(minilm)
    assert sum(pairs["Contradictions named on saving"]) >= 10
    assert all(pairs["Differing pairs whole after pruning"])


def test_the_nudge_without_a_model():
    nudged = feedback.nudged_on_written_messages()
    assert mean(nudged["Model-written: corrections and rules"]) >= 0.6
    assert mean(nudged["Model-written: none"]) <= 0.08
