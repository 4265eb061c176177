import re
from pathlib import Path

import pytest
from MaskPersonalData import MaskPersonalData

import headrace as hr
from headrace.testing import Runner

HERE = Path(__file__).parent


def masked(content: str | bytes, key: str | None = None) -> hr.FlowFile:
    with Runner(MaskPersonalData, {"Pseudonym Key": key}) as runner:
        runner.enqueue(content)
        runner.run()
    (output,) = runner["success"]
    return output


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("to zoë.o'neil+shop@mail.example.org.", "to <email>."),
        ("GET /reset?user=ada%40example.org", "GET /reset?user=<email>"),
        ("from 192.0.2.10:443 and [2001:db8::7]:443", "from <ip>:443 and [<ip>]:443"),
        ("call +1 (202) 555-0143", "call <phone>"),
        ("paid with 4111-1111-1111-1111 12/29 and 378282246310005", "paid with <card> 12/29 and <card>"),
        ("in 2026 4111 1111 1111 1111", "in 2026 <card>"),
        ("user='ada@example.org'", "user='<email>'"),
        ("\x1b[32m192.0.2.10\x1b[0m 4111\xa01111\xa01111\xa01111", "\x1b[32m<ip>\x1b[0m <card>"),
        ("to DE89370400440532013000", "to <iban>"),
    ],
)
def test_masks(text: str, expected: str) -> None:
    assert masked(text).text == expected


@pytest.mark.parametrize(
    "text", ["09:14:05+01:00", "version 1.2.3.4.5", "order 4111111111111112", "at 1772442845000", "std::vector"]
)
def test_leaves_what_only_looks_personal(text: str) -> None:
    assert masked(text).text == text


def test_a_pseudonym_depends_on_the_value_and_the_key_but_not_on_the_spelling() -> None:
    first, same, other = masked("ada@example.org ADA@example.org alan@example.org", "one").text.split()
    assert first == same != other
    assert masked("ada@example.org", "two").text != first


def test_other_bytes_pass_unchanged() -> None:
    assert masked(b"\xef\xbb\xbf\xff ada@example.org\r\n").content == b"\xef\xbb\xbf\xff <email>\r\n"


def test_the_flow() -> None:
    with hr.Flow.load(HERE / "flow.json", extensions=[HERE / "processors"], parameters={"Key": "test"}) as flow:
        (output,) = flow.run([HERE / "shop.log"])["masked"]
        with pytest.raises(hr.FlowFailed):
            flow.run(["ada@example.org".encode("utf-16")])
    assert re.findall(r"<([a-z]+)_\w{12}>", output.text) == ["email", "ip", "email", "card", "phone", "ip", "iban"]
    assert output.attributes["masked.email"] == "2"
