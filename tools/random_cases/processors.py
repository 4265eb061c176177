"""Random configurations of the processors that need nothing but their input."""

from collections.abc import Callable
from random import choice, choices

from records import Properties
from values import Json, attributes, chance, lines, mistyped, some

MAKERS: dict[str, tuple[int, Callable[[], Json]]] = {}
TABLE = {"id": "table", "type": "SimpleKeyValueLookupService", "properties": {"1": "one", "2": "22", "a": "A"}}


def makes(name: str, weight: int) -> Callable[[Callable[[], Json]], None]:
    """Registers a maker. The weights follow how often public flows use a type, and how much it can do."""
    return lambda maker: MAKERS.update({name: (weight, maker)})


def case(properties: Properties, content: Callable[[], str] = lines, least: int = 1, most: int = 1) -> Json:
    inputs = some(lambda: {"content": content(), "attributes": attributes()}, least, most)
    return {"properties": properties, "inputs": inputs}


def dynamic(make: Callable[[], str], most: int = 3) -> Properties:
    return {f"p{index}": value for index, value in enumerate(some(make, 1, most))}


def spoil(made: Json, declared: dict[str, Json]) -> None:
    """Makes one of a user's mistakes, in the input or in any property that a type declares."""
    part = choice([made, *made.get("services", [])])
    properties = part["properties"] = dict(part.get("properties", {}))
    if "inputs" in made and chance(0.35):
        file = choice(made["inputs"])
        file["content"] = choice(["", file["content"][:-3], mistyped(file["content"]), mistyped(file["content"])])
    elif (specs := [spec for spec in declared.get(part["type"], []) if "service" not in spec]) and chance(0.8):
        spec = choice(specs)
        odd = ["", " ", "0", "-1", "2", "x", "TRUE", "1 kb", "${n}", "${missing}", f" {spec['default']}"]
        properties[spec["key"]] = choice(spec["allowable"] if spec.get("allowable") and chance(0.8) else odd)
    elif properties:
        key = choice(list(properties))
        properties[key] = choice(["", mistyped(properties[key])])


def processor_case(declared: dict[str, Json], types: list[str]) -> Json:
    [name] = choices(types, [MAKERS[name][0] for name in types])
    made: Json = {"type": name} | MAKERS[name][1]()
    if chance(0.3):
        spoil(made, declared)
    return made
