import pytest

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


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f2a9c1e5b7d9f0a1c3e5b7d9f0a1c3e5b7d9f0a",
        "123e4567-e89b-12d3-a456-426614174000",
        "password: string",
        "DB_PASSWORD=$DB_PASSWORD",
        "API_KEY=<your key>",
        "token = os.environ['TOKEN2']",
        'secret: "STRIPE_SECRET_KEY"',
        "The token is SHA256 hashed",
        "pwd: /srv/app2/web",
        "postgres://app:${PASSWORD}@db/x",
        "http://localhost:3000?to=a@b.example",
        "docker run -u 1000:1000 app",
        "task-management-system-version-2",
        "order 4111111111111112 on 2026-12-25 at 1766650000000",
        f"Never commit a file that starts with {BEGIN}. Use the vault.",
    ],
)
def test_harmless_text_is_kept(text):
    assert mask(text) == text


@pytest.mark.parametrize("unit", ["a", " ", "://a:", "token=", "token: '", "4", "eyJ-", "curl ", "--", BEGIN])
def test_a_secret_is_found_after_a_long_run_of_near_misses(unit):
    """A pattern that backtracked over the whole run would take minutes here."""
    text = unit * (200_000 // len(unit)) + "\n" + ". " * 200
    assert mask(text + "ghp_" + RANDOM).endswith(". [masked]")


def test_every_field_but_the_checks_is_masked():
    key = "ghp_" + RANDOM
    others = {"checks": ({"catches": (key,)},), "always": True}
    masked = mask_fields({"why": key, "when": (key,), **others})
    assert masked == {"why": "[masked]", "when": ("[masked]",), **others}
