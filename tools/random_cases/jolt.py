"""Random Jolt specifications for the orders of `values.document`."""

from random import choice

from values import KEYS, Json, Rules, chance, expand, json_value, options, some

RULES: Rules = {
    "key": KEYS,
    "match": options("«key» ¦ «key» ¦ id ¦ name ¦ * ¦ * ¦ id|name ¦ *e ¦ na*"),
    "source": options("""
        «match» ¦ «match» ¦ «match» ¦ «match» ¦ $ ¦ @ ¦ #fixed ¦ @id ¦ @(1,name) ¦ $1 ¦ &1 ¦ @user.name ¦ *a*
    """),
    "target": options("""
        «key» ¦ & ¦ out.& ¦ &1.& ¦ &1_& ¦ list[] ¦ out.«key» ¦ [&1].& ¦ rows[&1].«key» ¦ rows[#2].& ¦ by.@(1,id)
        @(1,name).& ¦ &(0,0) ¦ list[0] ¦ list[].& ¦ a\\.b ¦ &2.&1.& ¦ [] ¦ rows[@(1,id)] ¦ «key».«key»
    """),
    "argument": options("@(1,«key») ¦ @(1,«key») ¦ @(1,name) ¦ @(1,id) ¦ @(1,price) ¦ @0 ¦ @(2,id) ¦ 2 ¦ 'a' ¦ 1.5"),
    "change": options("""
        =«unary» ¦ =«unary» ¦ =«unary»(«argument») ¦ =«binary»(«argument»,«argument») ¦ =«binary»(«argument»,«argument»)
        «argument» ¦ =concat(«argument»,'-',«argument») ¦ =substring(«argument»,0,2) ¦ =leftPad(«argument»,6,'0')
        =split(',',«argument») ¦ =join(',',«argument») ¦ =divideAndRound(2,«argument»,«argument»)
        =elementAt(«argument»,1)
    """),
    "unary": options("""
        toUpper ¦ toLower ¦ trim ¦ toString ¦ toInteger ¦ toLong ¦ toDouble ¦ toBoolean ¦ toList ¦ size ¦ abs
        firstElement ¦ lastElement ¦ sort ¦ intSum ¦ doubleSum ¦ avg ¦ squashNulls ¦ recursivelySquashNulls ¦ notNull
        isPresent
    """),
    "binary": options("concat ¦ intSum ¦ longSum ¦ doubleSum ¦ intSubtract ¦ doubleSubtract ¦ divide ¦ min ¦ max"),
}


def specification(operation: str, depth: int = 0) -> Json:
    def leaf() -> tuple[str, Json]:
        key = expand("«match»", RULES)
        match operation:
            case "shift":
                targets = some(lambda: expand("«target»", RULES), 2, 2)
                return expand("«source»", RULES), choice([targets[0]] * 8 + [targets, None])
            case "default":
                return key, json_value(1)
            case "remove":
                return key, ""
            case "cardinality":
                return key, choice(["ONE", "MANY"])
        change = expand("«change»", RULES)
        return choice([key] * 6 + [f"{key}?", f"~{key}", f"_{key}", f"+{key}"]), choice(
            [change] * 6 + [[change, "fallback"], json_value(0)]
        )

    spec = dict(some(leaf, 1, 3))
    if chance(0.7 if depth == 0 else 0.15):
        inner = specification(operation, depth + 1)
        items = "items[]" if operation == "default" else "items"
        spec |= choice(
            [{"user": inner}, {items: {"*": inner}}, {items: {"0": inner}}, {choice(["tags", "name", "a", "*"]): inner}]
        )
    return spec


def chain() -> Json:
    names = options("shift ¦ shift ¦ shift ¦ default ¦ remove ¦ cardinality")
    names += [f"modify-{mode}-beta" for mode in ("overwrite", "overwrite", "default", "define")]
    return [{"operation": name, "spec": specification(name)} for name in some(lambda: choice(names), 1, 2)]
