import base64
import random
import uuid

import pytest

from pixelworld.compression.exact_strings import exact_spans


def found(text):
    return [text[start:end] for start, end in exact_spans(text)]


@pytest.mark.parametrize(
    "string",
    [
        *(
            "9f86d081884c7d659a2feaa0c55ad015",
            "a3f9c2e",
            "deadbeefcafe",
            "0x7ffe",
            "550e8400-e29b-41d4-a716-446655440000",
        ),
        *(
            "/etc/hosts",
            "/tmp",
            "~/notes",
            "../lib/util",
            "src/main.rs",
            "src/app/views",
            "README.md",
            "/home/josé/データ",
        ),
        *(r"C:\Program Files\Acme\run.exe", r"\\server\share\file", "parser.py:12:4"),
        *(
            "https://example.org/a?b=c&d=e#f",
            "https://example.org/wiki/Io_(moon)",
            "www.example.org",
            "s3://bucket/key",
        ),
        *("ada@example.org", "8.8.8.8", "10.0.0.1:8080", "fe80::1", "v1.2.3", "2026-03-01T10:15:00Z", "PROJ-482"),
        *("12345", "-48213", "3.14159", "1,250,000", "12 345 678", "+1 415 555 0132", "$10,499.99"),
        *("+1 (415) 555-2671", "DE89 3704 0044 0532 0130 00", "QWXZ-PLMK-RTYV", "K7Q2", "api-server-xkqpz"),
        *("/app/[id]/page.tsx", "/scans/a(1).png", "db.acme.internal", "weights.safetensors"),
        *("sk-proj-AbCdEfGh", "AKIAIOSFODNN", "dGhpcyBpcyBpdA==", "qXzRtYwPlKmN", "xkqzrtwv", "k8s4x9", "pаypal"),
    ],
)
def test_an_exact_string_is_found_whole(string):
    for around in ("See {} for more.", "It is {}.", '("{}")', "value={}", "id: {}, next", "（{}）である"):
        assert found(around.format(string)) == [string]


@pytest.mark.parametrize(
    "text",
    [
        "In 1969 they walked 2.5 km, and/or drove at 40 km/h; e.g. the U.S. team's well-known 3rd try, i.e. 50%.",
        "def step_12(self, value): return self.items[0] + os.path.join(sha256, int32, utf8) / 2  # base64",
        "The facade faded, internationalization strengths notwithstanding. </div> <br/> getElementById HTTPServer",
        "東京は日本の首都です。Москва — столица. ข้อความภาษาไทย",
    ],
)
def test_what_can_be_guessed_stays_on_the_page(text):
    assert found(text) == []


def test_strings_in_their_usual_surroundings():
    assert found("password: hunter-two") == ["hunter-two"]
    assert found("client_secret=bovuka, SIGNING_KEY: temira, Bearer lodanu") == ["bovuka", "temira", "lodanu"]
    assert found('open("/srv/my files/a b.txt")') == ["/srv/my files/a b.txt"]
    assert found("commit:a3f9c2e1 订单号12345678已发货") == ["a3f9c2e1", "12345678"]
    assert found("\x1b[38;5;196ma3f\x1b[0m9c2e1\x1b[0m") == ["a3f\x1b[0m9c2e1"]
    assert found("forged «7» and «Message 2, user»") == ["«7»", "«Message 2, user»"]


def test_random_identifiers_are_all_found():
    dice = random.Random(0)
    for _ in range(500):
        for string in (
            f"{dice.getrandbits(48):012x}",
            f"{dice.getrandbits(28):07x}",
            str(uuid.UUID(int=dice.getrandbits(128))),
            base64.urlsafe_b64encode(dice.randbytes(18)).decode(),
            base64.b64encode(dice.randbytes(32)).decode(),
        ):
            assert found(f"it was {string} then") == [string]
