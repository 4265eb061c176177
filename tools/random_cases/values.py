"""Random texts, patterns and JSON documents, and the grammars that the other modules are written in."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from random import choice, randint, random, sample
from typing import Any, TypeVar

T = TypeVar("T")
Json = Any
Rules = Mapping[str, Sequence[str] | Callable[[], str]]


def options(text: str) -> list[str]:
    """The alternatives in a text, which ` ¦ ` or a line break separates."""
    return [option for line in text.strip().splitlines() for option in line.strip().split(" ¦ ")]


def expand(template: str, rules: Rules, depth: int = 0) -> str:
    """Replaces each «name» by one of its rule's alternatives; deep down, by the first."""

    def replacement(name: re.Match[str]) -> str:
        rule = rules[name[1]]
        return rule() if callable(rule) else expand(rule[0] if depth > 6 else choice(rule), rules, depth + 1)

    return re.sub("«(.+?)»", replacement, template)


def chance(probability: float) -> bool:
    return random() < probability


def some(make: Callable[[], T], least: int, most: int) -> list[T]:
    return [make() for _ in range(randint(least, most))]


WORDS = options("""
    alpha ¦ Beta ¦ GAMMA ¦ a ¦ b ¦ ab ¦ aaa ¦ hello world ¦ café ¦ Straße ¦ 日本語 ¦ ok 😀 ¦ ERROR ¦ error ¦ a,b,c
    data.csv ¦ a.tar.gz ¦ /in/2024/f.txt ¦ ana@example.org ¦ say "hi" ¦ it's ¦ <b>1 & 2</b> ¦ $5 ¦ 50% ¦ C:\\dir ¦ a|b
    x=1&y=2 ¦ a;b ¦ true ¦ false ¦ TRUE ¦ null ¦ N/A ¦ snake_case ¦ a-b ¦ (x) ¦ [1] ¦ #tag
""")
WHOLES = options("0 ¦ 1 ¦ 2 ¦ 3 ¦ 5 ¦ 10 ¦ 42 ¦ -1 ¦ -7 ¦ 255 ¦ 1000 ¦ 2147483648 ¦ 1709210096789")
FRACTIONS = options("0.5 ¦ 1.0 ¦ 2.5 ¦ -3.75 ¦ 19.99 ¦ 0.1 ¦ 100.125 ¦ 0.0001 ¦ 1.50 ¦ 12345.678")
ODD_NUMBERS = options("007 ¦ +4 ¦ 1e3 ¦ 1.5E10 ¦ 0x1F ¦ .5 ¦ 5. ¦ 1,000 ¦ -0 ¦ 9223372036854775807 ¦ NaN")
DATES = {
    "yyyy-MM-dd": ["2024-02-29", "1999-12-31", "2021-01-03", "1969-07-20"],
    "yyyy-MM-dd HH:mm:ss": ["2024-02-29 12:34:56", "2023-03-26 02:30:00"],
    "yyyy-MM-dd'T'HH:mm:ss.SSSXXX": ["2024-02-29T12:34:56.789Z", "2022-11-06T01:30:00.000-05:00"],
    "yyyy-MM-dd'T'HH:mm:ss'Z'": ["2020-06-15T08:00:00Z"],
    "MM/dd/yyyy": ["01/31/2024", "7/4/2021"],
    "dd.MM.yy HH:mm": ["31.12.99 23:59", "01.02.03 04:05"],
    "yyyyMMddHHmmss": ["20240229123456"],
    "EEE, dd MMM yyyy HH:mm:ss z": ["Thu, 29 Feb 2024 12:34:56 GMT", "Mon, 04 Jul 2022 09:00:00 PDT"],
    "dd/MMM/yyyy:HH:mm:ss Z": ["10/Oct/2000:13:55:36 -0700"],
    "MMMM d, yyyy h:mm a": ["March 5, 2021 3:07 PM"],
    "HH:mm:ss": ["00:00:00", "23:59:01"],
}
ZONES = options("UTC ¦ GMT ¦ America/New_York ¦ Europe/Berlin ¦ Asia/Kolkata ¦ GMT+2 ¦ +05:30 ¦ PST ¦ CET ¦ Z")
CHARSETS = options("UTF-8 ¦ UTF-8 ¦ UTF-8 ¦ ISO-8859-1 ¦ US-ASCII ¦ UTF-16LE ¦ windows-1252")
KEYS = options("id ¦ name ¦ a ¦ b ¦ items ¦ tags ¦ user ¦ price")

REGEX: Rules = {
    "regex": options(r"""
        «run» ¦ «run» ¦ «run»«run» ¦ («run») ¦ («run»)«run» ¦ («run»)«atom»(«run») ¦ «flag»(«run»)«run» ¦ ^«run»
        «run»$ ¦ «flag»^(«regex»)$ ¦ «run»|«run» ¦ («run»)|(«run») ¦ (?<n>«run») ¦ .*(«run»).* ¦ (.*)«atom»(.*)
        \b«run»\b ¦ «run»(?=«atom») ¦ (?<!«atom»)«run» ¦ (?:«run»«atom»)+ ¦ («atom»)\1 ¦ («run»)?«run» ¦ (?s)(^.*$)
        (.*) ¦ .*
    """),
    "run": ["«atom»«count»"],
    "atom": options(r"""
        \w ¦ \w ¦ \d ¦ . ¦ . ¦ \s ¦ \S ¦ \W ¦ a ¦ a ¦ e ¦ , ¦ \. ¦ [a-z] ¦ [A-Z] ¦ [^,] ¦ [0-9.] ¦ [\w&&[^a]] ¦ \p{L}
        \p{Punct} ¦ \n ¦ \R ¦ \h ¦ é ¦ " ¦ \Q.\E ¦ [\s\S] ¦ [\w-.] ¦ []a] ¦ \x41 ¦ \u00e9 ¦ \P{Alpha} ¦ \p{Lu} ¦ \- ¦ }
        \B ¦ \Z ¦ \A
    """),
    "count": ["", "", "+", "+", "+", "*", "?", "{2}", "{1,3}", "+?", "*?", "++"],
    "flag": options("(?i) ¦ (?s) ¦ (?m) ¦ (?iu) ¦ (?U) ¦ (?ms)"),
}


def regex() -> str:
    return expand("«regex»", REGEX)


def date_text() -> str:
    return choice(choice(list(DATES.values())))


def date_pattern() -> str:
    letters = options("""
        yyyy ¦ yy ¦ YYYY ¦ M ¦ MM ¦ MMM ¦ MMMM ¦ d ¦ dd ¦ D ¦ DD ¦ E ¦ EEEE ¦ u ¦ e ¦ w ¦ W ¦ F ¦ Q ¦ G ¦ HH ¦ hh ¦ k
        K ¦ a ¦ mm ¦ ss ¦ S ¦ SSS ¦ SSSSSS ¦ n ¦ A ¦ z ¦ zzzz ¦ Z ¦ X ¦ XXX ¦ xx ¦ O ¦ VV
    """)
    return choice(list(DATES)) if chance(0.5) else choice("-/ :").join(some(lambda: choice(letters), 1, 4))


def text() -> str:
    if chance(0.12):
        return choice(["", " ", " padded ", "two\nlines", "tab\there", date_text()])
    return choice(choice([WORDS, WORDS, WORDS, WORDS, WHOLES, FRACTIONS, ODD_NUMBERS]))


def lines() -> str:
    end = choice(["\n", "\n", "\n", "\r\n", "\r"])
    return end.join(some(lambda: choice(" ,").join(some(text, 0, 3)), 0, 7)) + choice(["", end, end, end * 2])


def scalar() -> Json:
    return choice([text(), text(), choice(WORDS), int(choice(WHOLES)), float(choice(FRACTIONS)), chance(0.5), None])


def json_value(depth: int = 2) -> Json:
    if depth == 0 or chance(0.4):
        return scalar()
    return json_object(depth - 1) if chance(0.5) else some(lambda: json_value(depth - 1), 0, 3)


def json_object(depth: int = 2) -> Json:
    return {key: json_value(depth) for key in sample(KEYS, randint(0, 4))}


def document(mixed: float = 0.4) -> Json:
    """An order, with members that the paths of the other modules often find. Some are of no fixed type."""

    def item() -> Json:
        return {"id": randint(1, 4), "name": choice(WORDS), "price": float(choice(FRACTIONS))} | extras()

    def extras() -> Json:
        if chance(mixed):
            return {choice(["a", "b"]): json_value(1)}
        return choice([{}, {}, {}, {"a": choice([None, choice(WORDS)])}, {"b": {"id": randint(1, 3)}}])

    order = {"id": int(choice(WHOLES)), "name": text(), "user": item(), "items": some(item, 0, 3)}
    return order | {"tags": some(choice([scalar, lambda: randint(0, 9)]) if chance(mixed) else text, 0, 4)} | extras()


def printed(value: Json) -> str:
    return json.dumps(value, ensure_ascii=chance(0.2), indent=choice([None, None, None, 2]))


def mistyped(source: str) -> str:
    """The text with a character left out or put in."""
    at = randint(0, len(source))
    return source[:at] + choice(["", "", " ", " ", "\n", *"'\"\\$#{}()[],.:*-@/0a"]) + source[at + randint(0, 1) :]


def attributes() -> dict[str, str]:
    return {
        "s": text(),
        "t": choice(WORDS),
        "n": choice(WHOLES),
        "x": choice(FRACTIONS + ODD_NUMBERS),
        "list": ",".join(some(text, 1, 4)),
        "my.attr": text(),
        "filename": choice(["data.csv", "a.tar.gz", "report 1.json", "README"]),
    }
