import datetime as dt

import pytest

from tests.clients.test_transcripts import transcript, user


def at(month, day):
    return str(dt.datetime(2026, month, 1, 12) + dt.timedelta(day - 1))


@pytest.fixture
def talk(home, project):
    """Writes a conversation, which has a message a day from the first of `month`."""

    def write_one(name, *prompts, folder=project, config=home / ".claude", month=3):
        entries = [
            user(p, cwd=str(folder), timestamp=at(month, day)) if isinstance(p, str) else p
            for day, p in enumerate(prompts, 1)
        ]
        return transcript(config / f"projects/any/{name}.jsonl", *entries)

    return write_one
