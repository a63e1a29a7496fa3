"""What every back end must do."""

import numpy as np
import pytest

from errata import Settings
from errata.library.backend import Model, Publisher, StoredRecord, open_backend

MODEL, OTHER_MODEL = Model("one", "0123abcd"), Model("two", "4567ef01")
SHOP, BLOG, LAPTOP = Publisher("acme/shop"), Publisher('it\'s "한글" 100%'), Publisher("acme/shop", "laptop")
X, Y, BETWEEN = (np.array(vector, np.float32) for vector in ([1, 0, 0], [0, 1, 0], [0.8, 0.6, 0]))


@pytest.fixture
def store(back_end):
    opened = open_backend(Settings.from_env())
    yield opened
    opened.close()


@pytest.fixture
def filled(store):
    store.prepare(MODEL, 3)
    store.put(SHOP, MODEL, [StoredRecord("a", "d1", "body a", X), StoredRecord("b'; --", "d2", "body b", Y)])
    store.put(BLOG, MODEL, [StoredRecord("a", "d3", "other a", BETWEEN)])
    return store


def test_a_library_that_was_never_published_to_is_empty(store):
    assert (store.models(), store.digests(SHOP), store.find("a")) == (set(), {}, [])
    assert store.nearest(MODEL, X, 5, []) == []


def test_the_nearest_come_best_first_with_their_products(filled):
    hits = filled.nearest(MODEL, 2 * X, 2, [])
    assert [(hit.source, hit.id, hit.body) for hit in hits] == [
        (SHOP.name, "a", "body a"),
        (BLOG.name, "a", "other a"),
    ]
    assert [hit.product for hit in hits] == pytest.approx([2, 1.6])


def test_a_source_can_be_left_out_and_a_machine_is_a_source_of_its_own(filled):
    filled.put(LAPTOP, MODEL, [StoredRecord("a", "d4", "from the laptop", X)])
    assert [hit.body for hit in filled.nearest(MODEL, X, 5, [SHOP, BLOG])] == ["from the laptop"]
    assert filled.digests(LAPTOP) == {"a": "d4"}


def test_putting_again_replaces_and_removing_spares_other_sources(filled):
    filled.prepare(MODEL, 3)
    filled.put(SHOP, MODEL, [StoredRecord("b'; --", "new", "new body", X)])
    filled.remove(SHOP, ["a", "never there"])
    assert filled.digests(SHOP) == {"b'; --": "new"}
    assert [hit.body for hit in filled.find("a")] == ["other a"]


def test_another_model_finds_nothing_and_can_take_over_once_the_library_is_empty(filled):
    four = np.ones(4, np.float32)
    assert filled.nearest(OTHER_MODEL, four, 5, []) == filled.nearest(OTHER_MODEL, X, 5, []) == []
    filled.remove(BLOG, ["a"])
    assert (filled.models(), filled.models(without=SHOP)) == ({MODEL}, set())
    filled.remove(SHOP, list(filled.digests(SHOP)))
    filled.prepare(OTHER_MODEL, 4)
    filled.put(BLOG, OTHER_MODEL, [StoredRecord("c", "d", "body c", four)])
    assert [hit.id for hit in filled.nearest(OTHER_MODEL, four, 5, [])] == ["c"]
