import pytest

from errata import Record
from errata.search.words import is_small_talk
from tests.conftest import write


@pytest.mark.parametrize(
    ("title", "typed"),
    [
        ("Pas de déploiement le vendredi", "deploiement"),
        ("Pas de deploiement le vendredi", "DÉPLOIEMENT"),
        ("Не забудь про ёлку", "елку"),
        ("ห้ามใช้ข้อมูลลูกค้าจริงในการทดสอบ", "ข้อมูลลูกค้า"),
        ("हिन्दी में उत्तर दें", "हिन्दी"),
    ],
)
def test_keywords_find_a_word_as_people_type_it(memory, title, typed):
    memory.save(Record("rule", "Use tabs"))
    record = memory.save(Record("rule", title)).record
    assert [match.record.id for match in memory.recall(typed)] == [record.id]
    assert [found.id for found in memory.search(typed)] == [record.id]


@pytest.mark.parametrize(
    ("prompt", "is_talk"),
    [("ok that works, thanks", True), ("that did the trick, glad it's fixed", True), ("ok commit", False)],
)
def test_small_talk(prompt, is_talk):
    assert is_small_talk(prompt) is is_talk


def test_the_name_of_a_file_written_by_hand_is_searched(memory, project):
    write(project / ".errata/rules/not-on-fridays-ever.md", "# Deploy early in the week\n")
    assert [match.record.id for match in memory.recall("friday")] == ["not-on-fridays-ever"]
