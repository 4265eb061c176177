"""Changes to an input: of its bytes, of its tokens and, where it is JSON, of its tree."""

import contextlib
import json
import re

from .seeds import ROOT, dump, encode

MOST_BYTES = 64 << 10
TOKEN = re.compile(rb"""'[^'"]*'|-?\d+(?:\.\d+)?|[A-Za-z_]\w*|[\x80-\xff]+|.""", re.DOTALL)
PHRASE = re.compile(rb"\$\{[^{}]*\}|[:.=]?\w+\([^()]*\)|\[[^][]*\]|/\w+|<(\w+)>.*?</\1>", re.DOTALL)
EDGES = [sign * (2**bits + step) for bits in (0, 8, 16, 31, 32, 63, 64) for step in (-1, 0, 1) for sign in (1, -1)]
NUMBERS = [b"%d" % edge for edge in EDGES] + b"999999999 253402300800000 1e308 1e-999999999 1e999999999 -0.0".split()
BINARY = [(edge % 2**64).to_bytes(8, order) for edge in EDGES for order in ("little", "big")]
BINARY += [b"\xff" * 9 + b"\1", b"\xfe" + b"\xff" * 8 + b"\1", b"\xff\xff\xff\x7f", b"\0", b"\1"]
SIGNS = [it.encode() for it in (*"${}#()[]<>:;,.'\"\\/*?@&|=!~^%+- \n\0é€😀İß\u0301\u2028", "''", "..", "\\u", "NaN")]


def words_in(folders):
    """The short string literals of some sources, among which are the names of their functions and fields."""
    sources = b"".join(path.read_bytes() for it in folders for path in sorted((ROOT / "src" / it).rglob("*.rs")))
    return sorted({word for literal in re.findall(rb'"([^"\s]{1,60})"', sources) for word in literal.split(b"|")})


def slots(tree):
    """Each container in a JSON tree, with each of its keys."""
    containers = [tree]
    for container in containers:
        for key in container if isinstance(container, dict) else range(len(container)):
            yield container, key
            if isinstance(container[key], dict | list):
                containers.append(container[key])


def as_tree(text):
    """The value in a list, so that it has a slot too."""
    try:
        is_worth_it = text.startswith((b"{", b"[")) and len(text) < MOST_BYTES // 4
        return [json.loads(text.decode())] if is_worth_it else None
    except (ValueError, RecursionError):
        return None


class Mutator:
    def __init__(self, random, words):
        self.random, self.words = random, words

    def mutate(self, given, other):
        parts = list(given)
        for _ in range(self.random.choice([1, 1, 2, 4])):
            side = int(bool(parts[1]) and self.random.random() < 0.3)
            tree = self.random.random() < 0.9 and as_tree(parts[side])
            with contextlib.suppress(RecursionError):
                changed = self.change_tree(tree, other[side]) if tree else self.change_text(parts[side], other[side])
                parts[side] = changed[:MOST_BYTES]
        return tuple(parts)

    def change_tree(self, tree, other):
        choice = self.random.choice
        places = list(slots(tree))
        container, key = choice(places)
        donor, donor_key = choice(list(slots(as_tree(other) or tree)) if self.random.random() < 0.5 else places)
        gift = json.loads(dump(donor[donor_key]))

        def changed(text, source):
            return self.change_text(encode(str(text)), encode(str(source))).decode(errors="replace")

        match self.random.randrange(10), container:
            case 0, _:
                container[key] = choice([None, True, "", [], {}, [container[key]], 1e308, choice(EDGES)])
            case 1, _:
                container[key] = gift
            case 2, _ if container is not tree:
                del container[key]
            case 3, dict():
                container[choice([str(donor_key), choice(self.words).decode()])] = gift
            case 3 | 4, list():
                container += [choice([gift, container[key]])] * choice([1, 1, 1, 40])
            case 4 | 5, dict():
                container[changed(key, donor_key)] = container.pop(key)
            case _:
                leaves = [(it, key) for it, key in places if not isinstance(it[key], dict | list)]
                container, key = choice(leaves or places)
                is_number = isinstance(container[key], int | float)
                container[key] = choice(EDGES) if is_number else changed(container[key], gift)
        return dump(tree[0])

    def change_text(self, text, other):
        choice = self.random.choice
        (start, end), gift = self.span(text), other[slice(*self.span(other))]
        old = text[start:end]
        match self.random.randrange(12):
            case 0:
                new = b""
            case 1 | 2:
                new = choice([gift, old + gift])
            case 3 | 4:
                new = choice([b"", old]) + choice(SIGNS)
            case 5 | 6:
                start, end = self.find(rb"[A-Za-z]\w+", text) or (start, end)
                new = choice(self.words)
            case 7 | 8:
                start, end = self.find(rb"-?\d+|'[^']*'", text) or (start, end)
                new = choice(NUMBERS)
            case 9:
                new = old * choice([2, 2, 2, 3, 3, 10, 40, 5000 if len(old) < 12 else 100])
            case 10:
                # The text around a part, around itself: this is what finds recursion without a limit.
                left, right = self.random.randint(0, start), self.random.randint(end, len(text))
                left, right = choice([(left, right), (0, len(text))])
                times = min(choice([1, 1, 1, 2, 30, 5000]), MOST_BYTES // (right - left + 1))
                new = text[left:start] * times + old + text[end:right] * times
            case _:
                new = choice([choice(BINARY), self.random.randbytes(1)])
                end = start + choice([1, len(new)])
        return text[:start] + new + text[end:]

    def span(self, text):
        start = self.random.randint(0, len(text))
        pattern = self.random.choice([TOKEN, TOKEN, PHRASE, PHRASE, None])
        return (pattern and self.find(pattern, text)) or (start, min(start + self.random.randrange(9), len(text)))

    def find(self, pattern, text):
        start = self.random.randint(0, max(len(text) - 500, 0))
        spans = [found.span() for found in re.compile(pattern).finditer(text, start, start + 500)]
        return spans and self.random.choice(spans)
