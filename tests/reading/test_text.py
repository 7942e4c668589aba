import pytest
from hypothesis import given
from hypothesis import strategies as st

from nowthen.reading import layout
from nowthen.reading.language import is_english
from nowthen.reading.screening import redact


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("my key is {}", "sk-" + "a1B2" * 6),
        ("export DB_PASSWORD={}", "tulip-42x"),
        ("the wifi password is {}.", "Zx9!kq2"),
        ("postgresql://app:{}@db/app", "hunter2"),
        ("Authorization: Bearer {}", "abc123" * 4),
        ('{{"password":"{}"}}', "hunter2x9"),
        ('password = "{}"', "correcthorse"),
        ("psql --password {}", "hunter2x9"),
        ("my card is {}", "4242 4242 4242 4242"),
        ("the PIN for the gate is {}", "4821"),
    ],
)
def test_a_credential_is_redacted_and_the_rest_is_left(text, secret):
    assert redact(text.format(secret)) == text.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "My password is stored in Bitwarden.",
        "Set API_KEY=$MY_KEY before you start.",
        "The token is valid for 15 minutes.",
        "Use max_token=40960 in PWD=/srv/app2.",
        "Order 4242 4242 4242 4241 has shipped.",
        "We use sk-learn-compatible-estimators.",
    ],
)
def test_talk_about_credentials_is_left_alone(text):
    assert redact(text) == text


def test_sentences_do_not_end_at_abbreviations_versions_or_code():
    text = "Dr. Okon uses v1.2. Run `a. b` first!\nThen rest"

    assert [text[a:b] for a, b in layout.sentences(text, (0, len(text)))] == [
        "Dr. Okon uses v1.2.",
        "Run `a. b` first!",
        "Then rest",
    ]


def test_a_question_word_begins_a_clause_unless_it_completes_one():
    def clauses(text):
        return [text[a:b] for a, b in layout.clauses(text, (0, len(text)))]

    assert clauses("I'm vegan what should I cook") == ["I'm vegan", "what should I cook"]
    assert clauses("Tea is what I drink") == ["Tea is what I drink"]


@given(st.lists(st.sampled_from(["a", "Dr.", ". ", " ", "\n", "`", "。", "x" * 500])).map("".join))
def test_splitting_loses_nothing_but_space(text):
    pieces = [text[a:b] for a, b in layout.sentences(text, (0, len(text)))]

    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece) <= layout.LONGEST_SENTENCE for piece in pieces)


def test_markdown_blocks_know_their_headings():
    text = "# Pylon\n\nIntro\nwraps.\n\n## Tests\n- one\n- two:\n```\n# not a heading\n```\n"

    assert [(text[slice(*b.span)].strip(), b.headings) for b in layout.blocks(text)] == [
        ("Intro\nwraps.", ("Pylon",)),
        ("one", ("Pylon", "Tests")),
        ("two:\n```\n# not a heading\n```", ("Pylon", "Tests")),
    ]


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("I live in Münster", True),
        ("allergic to latex btw", True),
        ("Pylon: kubectl rollout restart", True),
        ("My cat is called 豆包", True),
        ("Ich wohne in Münster", False),
        ("Vivo en Madrid con mi hermana", False),
        ("Tôi sống ở Đà Lạt 🌿", False),
        ("Я живу в Тарту", False),
    ],
)
def test_english_is_told_from_other_languages(text, english):
    assert is_english(text) == english
