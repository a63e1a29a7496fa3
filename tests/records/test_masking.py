import random
from pathlib import Path

import pytest

from benchmarks.masking import share_masked
from benchmarks.secret_shapes import LOOK_ALIKES, MORE_LOOK_ALIKES, MORE_SHAPES, SHAPES, leaks
from errata import Record
from errata.records.masking import mask, mask_fields

# Assembled from parts, so that no scanner takes this file for a leak.
RANDOM = "aB3dE6gH9j" * 4
PASSWORD = "hunter" + "22x"
BEGIN = "-----BEGIN RSA " + "PRIVATE KEY-----"
TOKENS = [
    *(prefix + RANDOM for prefix in ("sk-ant-api03-", "sk-proj-a_b-", "sk_live_", "ghp_", "github_pat_")),
    *(prefix + RANDOM for prefix in ("glpat-", "xoxb-", "AIza", "hf_", "npm_")),
    "AKIA" + "A1B2" * 4,
    ".".join(["eyJ" + RANDOM] * 2 + [RANDOM]),
    f"{BEGIN}\n{RANDOM}\n{BEGIN.replace('BEGIN', 'END')}",
    "4111" + " 1111" * 3,
    "3782" + "822463" + "10005",
    "-".join(["123", "45", "6789"]),
    "-".join(["900101", "1234567"]),
]


@pytest.mark.parametrize("secret", TOKENS, ids=range(len(TOKENS)))
@pytest.mark.parametrize("sentence", ["Do not paste {}, ever.", "키는{}입니다"])
def test_a_secret_with_a_known_shape_is_masked_anywhere(sentence, secret):
    assert mask(sentence.format(secret)) == sentence.format("[masked]")


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("postgres://app:{}@db/x at 3f2a9c1", "PASSWORD"),
        ("redis://:{}@cache", "p@" + "ss"),
        ("set DB_PASSWORD={} first", "sword" + "fish"),
        ('{{"api_key": "{}"}}', "sword" + "fish"),
        ("password   = '{}'", "sword" + "fish"),
        ("The password is {}.", PASSWORD),
        ("비밀번호는 {}입니다", PASSWORD),
        ("mysql --password {} shop", PASSWORD),
        ("curl -s -u admin:{} localhost", PASSWORD),
        ("echo {} | sudo -S ls", RANDOM),
        ("echo '{}' | gpg --batch --passphrase-fd 0 -d f", RANDOM),
        ('ConvertTo-SecureString "{}" -AsPlainText', RANDOM),
        ("aws_secret_access_key = {}", "/" + RANDOM),
        ("Authorization: Bearer {}", RANDOM),
        ("Authorization: Basic {}", RANDOM),
        ("hooks.slack.com/services/{}", "T0/B0/" + RANDOM),
        ("cut off: {}", f"{BEGIN}\n{RANDOM}"),
    ],
)
def test_a_secret_is_masked_by_what_stands_before_it(sentence, secret):
    masked = sentence.format("[masked]")
    assert mask(sentence.format(secret)) == masked
    assert mask(masked) == masked


def test_random_secrets_are_masked_in_nearly_every_shape():
    assert len(SHAPES) >= 60
    assert share_masked(SHAPES * 3, random.Random(0)) >= 0.98
    assert share_masked(MORE_SHAPES * 3, random.Random(0)) >= 0.95


def test_harmless_text_is_kept():
    texts = [*LOOK_ALIKES, *MORE_LOOK_ALIKES, f"Never commit a file that starts with {BEGIN}. Use the vault."]
    assert [mask(text) for text in texts] == texts


def test_a_long_secret_is_masked_to_its_end():
    assert mask(f"SIGNING_KEY={RANDOM * 20} in CI") == "SIGNING_KEY=[masked] in CI"


def test_two_rules_that_differ_in_a_harmless_value_stay_two(memory):
    saves = [memory.save(Record("rule", f"Use the colour token: blue-{shade}")) for shade in (600, 700)]
    assert [saved.record.title[-8:] for saved in saves] == ["blue-600", "blue-700"]


@pytest.mark.parametrize("shape", ['DB_PASS="{}"', "mysql -p{}", "**Password:** {}"])
def test_a_secret_is_not_in_the_files_name(memory, shape):
    secret = "k7qx2mz9vw4rj8tb"
    assert not leaks(secret, Path(memory.save(Record("rule", shape.format(secret))).record.file).name)


@pytest.mark.parametrize("unit", ["a", " ", "://a:", "token=", "token: '", "4", "eyJ-", "curl ", "--", BEGIN])
def test_a_secret_is_found_after_a_long_run_of_near_misses(unit):
    """A pattern that backtracked over the whole run would take minutes here."""
    text = unit * (100_000 // len(unit)) + "\n" + ". " * 200
    assert mask(text + "ghp_" + RANDOM).endswith(". [masked]")


def test_every_field_but_the_checks_is_masked():
    key = "ghp_" + RANDOM
    others = {"checks": ({"catches": (key,)},), "always": True}
    masked = mask_fields({"why": key, "when": (key,), **others})
    assert masked == {"why": "[masked]", "when": ("[masked]",), **others}


@pytest.mark.parametrize(
    "text",
    [
        "password = models.CharField(max_length=128)",
        'password: "Password"',
        "The auth bug was fixed by 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b",
        "The login test is flaky since 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "The auth migration is 20240611093012_add_mfa_to_users.rb",
        "The auth migration is a3f9c21b7d4e_add_mfa.py",
    ],
)
def test_code_commits_and_files_near_a_secrets_name_are_kept(text):
    assert mask(text) == text
