"""YAML from PyYAML, and YAML that is meant to exhaust a reader."""

import random

import pytest
import yaml
from format_tools import convert, failure


@pytest.mark.parametrize("seed", range(40))
def test_any_records_round_trip(seed):
    chance = random.Random(seed)

    def text():
        return "".join(
            chance.choices(["é", "李", " ", "\n", "#", ": ", "- ", "'", '"', "*", "no", "null"], k=chance.randrange(4))
        )

    def row():
        return {
            "a": text(),
            "b": {"c": [chance.getrandbits(60), 2**40], "d": chance.random() < 0.5},
            "e": chance.random(),
        }

    records = [row() for _ in range(chance.randint(1, 5))]
    style = {"default_flow_style": chance.choice([True, False, None]), "allow_unicode": chance.random() < 0.5}
    content = yaml.safe_dump(records, **style) if seed % 2 else yaml.safe_dump_all(records, **style)
    assert convert(content, "YamlTreeReader").json() == records


def test_leading_zeros_are_warned_of(caplog):
    assert convert("a: '007'\nb: 017\nc: 007", "YamlTreeReader").json() == [{"a": "007", "b": 15, "c": 7}]
    (warning,) = caplog.messages
    assert "line 2: 017 is read as 15" in warning


def test_aliases_are_not_expanded(caplog):
    levels = [f"l{level}: &é{level} [{', '.join([f'*é{level - 1}'] * 9)}]" for level in range(1, 30)]
    (read,) = convert("\n".join(["l0: &é0 李", *levels]), "YamlTreeReader").json()
    assert read["l29"] == ["é28"] * 9
    assert "line 2: the alias *é0" in caplog.text


@pytest.mark.parametrize(
    "nested", [b"a: " + b"[" * 100_000, b"- " * 100_000 + b"a: 1", b"{a: " * 200 + b"}" * 200], ids=len
)
def test_deep_nesting_fails(nested):
    assert "line 1" in failure(nested, "YamlTreeReader")


def test_what_is_no_number_in_json_is_text():
    assert convert("a: .inf\nb: 12:30.5", "YamlTreeReader").json() == [{"a": ".inf", "b": "12:30.5"}]


def test_a_message_has_the_line():
    assert "line 3" in failure(b"a: 1\nb: 2\nc: ]", "YamlTreeReader")
