import os
from pathlib import Path

import pytest

from errata.search.encoders import StaticEncoder
from errata.store import loader
from tests.conftest import write


def ids(memory, query):
    return [match.record.id for match in memory.recall(query)]


@pytest.fixture
def rules(project):
    write(project / ".errata/rules/late.md", "Delayed package")
    write(project / ".errata/rules/sign.md", "Validate webhook signatures")
    return project / ".errata/rules"


@pytest.fixture
def work(monkeypatch):
    """The files parsed and the texts embedded."""
    done, read, encode = [], loader.read, StaticEncoder.encode
    monkeypatch.setattr(loader, "_is_settled", lambda stamp, now: True)
    monkeypatch.setattr(loader, "read", lambda *given: done.append(Path(given[2]).name) or read(*given))
    monkeypatch.setattr(
        StaticEncoder, "encode", lambda self, texts: done.extend(texts) or encode(self, texts)
    )
    return done


def test_a_hand_edit_shows_in_the_next_answer_even_with_the_same_size_and_time(memory, rules):
    assert ids(memory, "package") == ["late"]
    before = (rules / "late.md").stat()
    os.utime(write(rules / "late.md", "Delayed invoice"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (ids(memory, "package"), ids(memory, "invoice")) == ([], ["late"])
    (rules / "late.md").unlink()
    assert ids(memory, "invoice") == []


def test_one_change_reads_and_embeds_that_file_only(rules, open_memory, small_model, work):
    memory = open_memory(models=(str(small_model),))
    memory.recall("query")
    work.clear()
    write(rules / "late.md", "Delayed package again")
    memory.recall("another query")
    assert work == ["late.md", "Delayed package again", "another query"]


def test_a_warm_start_parses_and_embeds_no_record(rules, open_memory, small_model, work):
    open_memory(models=(str(small_model),)).recall("query")
    work.clear()
    assert ids(open_memory(models=(str(small_model),)), "late parcel")[0] == "late"
    assert work == ["ready", "late parcel"]


def test_model2vec_finds_what_keywords_cannot(rules, memory, open_memory, small_model):
    best = open_memory(models=(str(small_model),)).recall("late parcel")[0]
    assert (best.record.id, best.words) == ("late", 0)
    assert ids(memory, "late parcel") == []


def test_a_record_that_comes_back_after_the_model_arrived_gets_its_vectors(rules, open_memory, small_model):
    memory = open_memory()
    memory.recall("query")
    newer = write(rules / "new.md", "---\nsupersedes: late\n---\nValidate twice")
    memory.ranker.index.embeddings = open_memory(models=(str(small_model),)).ranker.embeddings()
    assert "late" not in ids(memory, "late parcel")
    newer.unlink()
    assert "late" in ids(memory, "late parcel")


def test_minilm_finds_a_paraphrase_and_never_scores_korean(minilm, memory, rules):
    write(rules / "ko.md", "커밋 전에 테스트를 실행한다")
    best = memory.recall("my order still has not arrived")[0]
    assert (best.record.id, best.words) == ("late", 0)
    assert ids(memory, "오늘 점심 메뉴 추천") == []
    assert [(m.record.id, m.meaning) for m in memory.recall("테스트 실행")] == [("ko", 0)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("提交之前必须运行测试", "运行测试"),
        ("コミットの前にテストを実行する", "テスト"),
        ("배송비는 삼천 원", "배송비가 얼마"),
        ("Keep src/a-b.ts small", 'fix src/a-b.ts "x" (NOT y)*'),
        ("Prefer C++ here", "c++"),
        ("Avoid getUserName", "user name"),
        ("Run migrations", "migration \ud800"),
    ],
)
def test_keywords_match_in_any_script_and_punctuation(memory, rules, text, query):
    write(rules / "wanted.md", text)
    assert ids(memory, query) == ["wanted"]
