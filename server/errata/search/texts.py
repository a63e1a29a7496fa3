"""What of a record, and what of a query, is matched."""

import re

from errata.records.links import is_our_id
from errata.records.record import Record
from errata.search.words import unaccented, words

MAX_QUERY = 4000
_MAX_PASSAGE = 1000
_MAX_WHEN = 8
_MAX_SENTENCES = 5
_SENTENCE_END = re.compile(r"(?<=[.!?。？！])\s+|\n\s*")
_WORDS_OF_WORK = 32
# The words of `parseHTTPDate` and `parse_http_date`, and whole words in other scripts.
_WORD_IN_CODE = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")


def statement(record: Record) -> str:
    """The record's own words, the most telling first, since a model reads only the beginning."""
    parts = (
        record.title,
        record.text,
        record.what_was_wrong,
        record.what_is_right,
        record.why,
        record.reason,
        record.corrected_text,
        record.what_happened,
        record.user_wanted,
        record.notes,
    )
    return ". ".join(part[:_MAX_PASSAGE].strip().rstrip(".") for part in parts if part)[:_MAX_PASSAGE]


def passages(record: Record) -> list[str]:
    """A vector is made of each."""
    return [statement(record), *(text[:_MAX_PASSAGE] for text in record.when[:_MAX_WHEN])]


def keyword_text(record: Record) -> str:
    labels = (*record.when, *record.tags, *record.tech_stack, *record.related_services, record.pattern)
    sections = (text for _, text in record.sections())
    return "\n".join((record.title, _telling_name(record), *labels, record.text, *sections, record.notes))


def _telling_name(record: Record) -> str:
    """A file written by hand has its name for an id. One of several words may say more than its heading."""
    if is_our_id(record.id) or len(name := words(record.id)) < 2:
        return ""
    return " ".join(sorted(set(name) - set(words(record.title))))


def bounded(query: str) -> str:
    """Around a pasted log or file, the request is at the start or at the end."""
    if len(query) > MAX_QUERY:
        query = f"{query[: MAX_QUERY // 2]}\n{query[-MAX_QUERY // 2 :]}"
    return query.encode(errors="replace").decode()


def query_parts(query: str) -> list[str]:
    """The whole query and, if it has several, its sentences: one of them may be all that matters."""
    sentences = [part[:300] for part in _SENTENCE_END.split(query.strip()) if len(part.split()) >= 3]
    if len(sentences) > _MAX_SENTENCES:
        sentences = sentences[: _MAX_SENTENCES // 2] + sentences[-(_MAX_SENTENCES + 1) // 2 :]
    return [query, *sentences] if len(sentences) > 1 else [query]


def gist_of_work(work: str) -> str:
    """Its first distinct words. Code's punctuation and repetition cost a model time, and tell it nothing."""
    found = (word.lower() for word in _WORD_IN_CODE.findall(unaccented(work)) if len(word) > 1)
    return " ".join(list(dict.fromkeys(found))[:_WORDS_OF_WORK])
