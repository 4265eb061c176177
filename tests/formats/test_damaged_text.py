"""No text makes a reader panic, which would raise here: a damaged file is converted, or kept whole."""

import random

import pytest

import headrace as hr
from headrace.testing import Runner

SAMPLES = {
    "CSVReader": ({"Date Format": "yyyy-MM-dd"}, 'a,b,c\n1.5,"x ""é""\ny",2024-01-31\n-2,\\,,\n'),
    "JsonTreeReader": ({}, '[{"a": [1, -2.5e3, {"b": "\\u00e9李"}], "c": null}, {"a": true}]'),
    "JsonPathReader": ({"a": "$.a[*]"}, '[{"a": [{"b": "é"}, {"b": 1.5}]}, {"a": []}]'),
    "YamlTreeReader": ({}, "- &x {a: 0x1F, b: [1_000, -.5e+3, ~]}\n- a: |\n    é李\n  b: *x\n---\nc: !!str '017'\n"),
    "GrokReader": (
        {"Grok Expression": "%{LOGLEVEL:level} %{INT:n:int} %{GREEDYDATA:rest}"},
        "INFO 1 é\nERROR 2 boom\njava.lang.Error: no\n\tat a.b(C.java:1)\nCaused by: x\n\t... 3 more\nWARN 3 end\n",
    ),
    "SyslogReader": ({}, "<14>Mar  7 09:15:00 host é\n<131>1 2023-03-07T09:15:00.000Z host 李\n"),
    "Syslog5424Reader": ({}, '<14>1 2023-03-07T09:15:00.5+01:00 h a p m [x@1 k="é\\"" z="1"][y] hi\n<1>1 - - - - - -'),
    "CEFReader": ({}, "CEF:0|V\\||é|1.0|100|N|5|src=10.0.0.1 spt=80 rt=Mar 07 2023 09:15:00 msg=a\\=b 李 cfp1=1.5\n"),
    "WindowsEventLogReader": (
        {},
        '<Events><Event><System><Provider Name="é"/><EventID>7</EventID></System><EventData><Data Name="a">1</Data>'
        "<Data>b</Data><Binary>0A</Binary></EventData></Event></Events>",
    ),
}


def variations(text, count):
    """The text with stretches of it cut, moved or replaced, and now and then ending within a character."""
    chance = random.Random(text)
    for _ in range(count):
        changed = text
        for _ in range(chance.randint(1, 3)):
            at, source = chance.randrange(len(text)), chance.randrange(len(text))
            filling = chance.choice(["", "😀", "\0", "\r", "9" * 25, text[source : source + chance.randrange(9)]])
            changed = changed[:at] + filling + changed[at + chance.randrange(4) :]
        yield changed.encode()[: chance.randrange(len(text)) if chance.random() < 0.2 else None]


@pytest.mark.parametrize("reader", SAMPLES)
def test_damaged_text_is_converted_or_kept(reader):
    settings, text = SAMPLES[reader]
    inputs = [text.encode(), *variations(text, 1000)]
    services = [hr.Service(reader, settings, id="r"), hr.Service("JsonRecordSetWriter", id="w")]
    with Runner("ConvertRecord", {"Record Reader": "r", "Record Writer": "w"}, services=services) as runner:
        for number, content in enumerate(inputs):
            runner.enqueue(content, {"number": str(number)})
        runner.run()
    assert runner["success"][0].attributes["number"] == "0"
    assert len(runner["success"]) + len(runner["failure"]) == len(inputs)
    assert all(len(file.json()) == int(file.attributes["record.count"]) for file in runner["success"])
    assert all(file.content == inputs[int(file.attributes["number"])] for file in runner["failure"])
