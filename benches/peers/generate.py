"""Writes one seeded input file: generate.py NAME PATH. The bytes are the same on every machine."""

import csv
import json
import random
import sys

FIRST = [
    "Ada",
    "Bruno",
    "Chen",
    "Dalia",
    "Emil",
    "Farah",
    "Goran",
    "Hana",
    "Ivo",
    "Jun",
    "Kira",
    "Luis",
    "Mona",
    "Nils",
    "Olga",
    "Priya",
]
LAST = [
    "Adler",
    "Baker",
    "Costa",
    "Dubois",
    "Eriksen",
    "Fischer",
    "Garcia",
    "Haddad",
    "Ito",
    "Jansen",
    "Kowalski",
    "Lopez",
]
PLACES = [("Berlin", "de"), ("Lyon", "fr"), ("Osaka", "jp"), ("Porto", "pt"), ("Austin", "us"), ("Leeds", "gb")]
WORDS = [
    "leave",
    "at",
    "door",
    "ring",
    "twice",
    "fragile",
    "gift",
    "wrap",
    "call",
    "first",
    "second",
    "floor",
    "after",
    "noon",
    "keep",
    "dry",
]
STATUSES = ["new", "paid", "shipped", "returned"]


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def words(rng, count):
    return " ".join(rng.choices(WORDS, k=count))


def order(rng, number):
    """One JSON order of exactly 1,024 bytes."""
    city, country = rng.choice(PLACES)
    value = {
        "id": number,
        "status": rng.choice(STATUSES),
        "total": rng.randrange(100_000),
        "customer": {"name": f"{rng.choice(FIRST)} {rng.choice(LAST)}", "city": city, "country": country},
        "items": [
            {
                "sku": f"S{rng.randrange(10**6):06}",
                "title": words(rng, 4),
                "quantity": rng.randrange(1, 10),
                "price": rng.randrange(10_000),
            }
            for _ in range(8)
        ],
        "note": "",
    }
    value["note"] = words(rng, 120)[: 1024 - len(compact(value))]
    return compact(value)


def orders(count):
    return lambda rng, out: out.writelines(order(rng, number) + "\n" for number in range(count))


def large_order(rng, out):
    out.write(compact({"id": 1, "note": words(rng, 400)[:1000] * 100_000}))


def sales(rng, out):
    """A million rows. Columns are in name order and no amount is whole, so every peer writes the same JSON text."""
    rows = csv.writer(out, lineterminator="\n")
    rows.writerow(["amount", "city", "country", "email", "id", "name", "note", "quantity", "status"])
    for number in range(1_000_000):
        first, last = rng.choice(FIRST), rng.choice(LAST)
        amount = f"{rng.randrange(1000)}.{rng.randrange(1, 100):02}"
        note = words(rng, 5) + (", thanks" if number % 10 == 0 else "")
        email = f"{first}.{last}@example.com".lower()
        place, quantity, status = rng.choice(PLACES), rng.randrange(1, 50), rng.choice(STATUSES)
        rows.writerow([amount, *place, email, number, f"{first} {last}", note, quantity, status])


def lines(rng, out):
    out.writelines(f"{number:07} {words(rng, 8)}\n" for number in range(1_000_000))


FILES = {
    "orders-100k.ndjson": orders(100_000),
    "orders-10k.ndjson": orders(10_000),
    "order.ndjson": orders(1),
    "large-order.json": large_order,
    "sales.csv": sales,
    "lines.txt": lines,
}

if __name__ == "__main__":
    with open(sys.argv[2], "w", encoding="ascii", newline="") as file:
        FILES[sys.argv[1]](random.Random(1), file)
