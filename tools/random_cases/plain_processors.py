"""Makers of cases for the processors of attributes, text, JSON and XML."""

import json
from collections.abc import Callable
from random import choice, randint, sample, shuffle
from xml.sax.saxutils import escape

import jolt
import records
from expressions import expression, json_path
from processors import TABLE, case, dynamic, makes
from records import BOOLEAN, maybe
from values import (
    CHARSETS,
    KEYS,
    WORDS,
    Json,
    chance,
    document,
    expand,
    json_value,
    lines,
    options,
    printed,
    regex,
    some,
    text,
)

NAMES = options("s ¦ s,t ¦ n, x, list ¦ missing,s ¦ filename,my.attr ¦ t,doc")
NAME_PATTERNS = options(r"[st] ¦ my\..* ¦ . ¦ s|list ¦ (?i)N")
NULLS = ["the string 'null'", "empty string"]
DESTINATIONS = ["flowfile-attribute", "flowfile-content"]
SIZES = options("1 B ¦ 3 B ¦ 10 B ¦ 25 B ¦ 60 B ¦ 1 KB")
SYSLOG = {
    "old": ["«priority»«time» «host» app[12]: «text»", "«priority»1 «time» «host» «text»"],
    "new": ["«priority»1 «time» «host» app «host» - «data» «text»", "«priority»1 - - - - ID7 «data»"],
    "priority": options("<34> ¦ <165> ¦ <0> ¦ <999>"),
    "time": options("Oct 11 22:14:15 ¦ Feb  5 01:02:03 ¦ 2003-10-11T22:14:15.003Z ¦ 2003-08-24T05:14:15-07:00 ¦ -"),
    "host": options("box ¦ a.example ¦ -"),
    "data": options('- ¦ [a@1 k="v"] ¦ [a@1 k="1" j="x y"][b@2 k=""]'),
    "text": WORDS,
}
COUNTS = options("text-line-nonempty-count ¦ text-word-count ¦ text-character-count ¦ split-words-on-symbols")
GROK = options("%{WORD:w} %{NUMBER:n} ¦ %{DATA:a},%{GREEDYDATA:b} ¦ %{URIPATH:p}|%{INT:i} ¦ %{NOTSPACE}")


def json_text() -> str:
    number = choice(
        options("""
        1.5 ¦ 1.50 ¦ 15e-1 ¦ 1E+7 ¦ -0.0 ¦ 0.1234567890123456789012 ¦ 12345678901234567890 ¦ 12345678.9
    """)
    )
    return printed(choice([document(), document(), document(), some(document, 0, 2), json_value()])).replace(
        ": 1.5", f": {number}", 1
    )


def xml_text() -> str:
    return records.as_xml("order", document())


@makes("UpdateAttribute", 8)
def _() -> Json:
    changes = {choice(["s", "n", "new", "filename", "a b"]): value for value in some(expression, 1, 2)}
    made = case(changes | maybe(0.3, {"Delete Attributes Expression": NAME_PATTERNS}), text, most=2)
    if chance(0.15):
        made["properties"] |= {
            "Store State": "Store state locally",
            "Stateful Variables Initial Value": choice(["0", "", "x"]),
        }
        made["properties"]["sum"] = expression("${getStateValue('sum'):«sum»}")
    if chance(0.25):
        policy = choice(["USE_CLONE", "USE_ORIGINAL"])
        rules = "".join(rule(number) for number in range(randint(1, 3)))
        made |= {
            "annotation_data": f"<criteria><flowFilePolicy>{policy}</flowFilePolicy>{rules}</criteria>",
            "order": "any",
        }
    return made


def rule(number: int) -> str:
    condition = escape(choice(["${s:notNull()}", expression("${«name»:«test»}")]))
    name, value = choice(["s", "new"]), escape(expression("${«name»:«edit»}"))
    return (
        f"<rules><id>{number}</id><name>rule {number}</name>"
        f"<conditions><id>c</id><expression>{condition}</expression></conditions>"
        f"<actions><id>a</id><attribute>{name}</attribute><value>{value}</value></actions></rules>"
    )


@makes("RouteOnAttribute", 5)
def _() -> Json:
    strategy = maybe(0.5, {"Routing Strategy": ["Route to 'match' if all match", "Route to 'match' if any matches"]})
    return case(
        strategy | dynamic(lambda: expression(choice(["${«truth»}"] * 8 + ["${«many»}", "«value»"]))), text, most=2
    )


@makes("ReplaceText", 12)
def _() -> Json:
    def value() -> str:
        plain = options(r"""
            $1 ¦ [$0] ¦ $2,$1 ¦ X ¦ \n ¦ \$1 ¦ $ ¦ a\\b ¦ ${s} ¦ {"k": "${t}"} ¦ ${'$1':toUpper()} ¦ $1${x} ¦ ${n}$3
        """)
        return choice([choice(plain), choice(plain), "", text(), expression()])

    strategy = choice(
        ["Regex Replace"] * 6
        + options("Prepend ¦ Append ¦ Surround ¦ Literal Replace ¦ Always Replace ¦ Substitute Variables")
    )
    properties = {"Replacement Strategy": strategy, "Replacement Value": value()}
    properties["Regular Expression"] = (
        choice(["a", ",", ".", "${t}", "\n"]) if strategy == "Literal Replace" else regex()
    )
    properties["Evaluation Mode"] = choice(["Line-by-Line", "Entire text"])
    if strategy == "Surround":
        properties |= {"Text to Prepend": value(), "Text to Append": value()}
    properties |= maybe(
        0.4, {"Line-by-Line Evaluation Mode": options("First-Line ¦ Last-Line ¦ Except-First-Line ¦ Except-Last-Line")}
    )
    properties |= maybe(0.08, {"Character Set": CHARSETS, "Maximum Buffer Size": ["16 B", "64 B"]})
    return case(properties, lambda: lines() + choice(["", "", "${s} ${missing} $${t}"]))


@makes("ExtractText", 7)
def _() -> Json:
    flags = options("""
        Enable Case-insensitive Matching ¦ Permit Whitespace and Comments in Pattern ¦ Enable DOTALL Mode
        Enable Multiline Mode ¦ Enable Unicode-aware Case Folding ¦ Enable Unicode Predefined Character Classes
        Enable Unix Lines Mode ¦ Include Capture Group 0 ¦ Enable repeating capture group ¦ Enable named group support
    """)
    limits = maybe(
        0.1, {"Maximum Buffer Size": SIZES, "Maximum Capture Group Length": ["2", "5"], "Character Set": CHARSETS}
    )
    return case(maybe(0.35, dict.fromkeys(flags, BOOLEAN)) | limits | dynamic(regex, 2))


@makes("EvaluateJsonPath", 12)
def _() -> Json:
    destination = choice([DESTINATIONS[0], *DESTINATIONS])
    properties = maybe(
        0.5,
        {
            "Return Type": ["json", "json", "scalar"],
            "Path Not Found Behavior": ["warn", "skip"],
            "Null Value Representation": NULLS,
        },
    )
    return case(
        {"Destination": destination} | properties | dynamic(json_path, 1 if "content" in destination else 2), json_text
    )


@makes("SplitJson", 5)
def _() -> Json:
    path = json_path() if chance(0.7) else choice(["$", "$.*", "$.items", "$.tags", "$[*]"])
    return case({"JsonPath Expression": path} | maybe(0.3, {"Null Value Representation": NULLS}), json_text)


@makes("JoltTransformJSON", 12)
def _() -> Json:
    properties = {"Jolt Transform": "jolt-transform-chain", "Jolt Specification": json.dumps(jolt.chain())}
    if chance(0.2):
        step = jolt.chain()[0]
        name = step["operation"].replace("cardinality", "card").removesuffix("-beta")
        properties = {"Jolt Transform": f"jolt-transform-{name}", "Jolt Specification": json.dumps(step["spec"])}
    return case(properties, json_text) | {"compare": "json"}


@makes("AttributesToJSON", 3)
def _() -> Json:
    properties = {"Destination": DESTINATIONS[1], "Include Core Attributes": "false"} | maybe(
        0.5,
        {
            "Attributes List": NAMES,
            "attributes-to-json-regex": NAME_PATTERNS,
            "Null Value": BOOLEAN,
            "JSON Handling Strategy": ["NESTED"],
            "Pretty Print": BOOLEAN,
        },
    )
    made = case(properties, text)
    made["inputs"][0]["attributes"]["doc"] = printed(json_value())
    return made | {"compare": "json"}


@makes("AttributesToCSV", 2)
def _() -> Json:
    properties = maybe(0.5, {"destination": DESTINATIONS, "null-value": BOOLEAN, "include-schema": BOOLEAN})
    return case({"attribute-list": choice(NAMES), "include-core-attributes": "false"} | properties, text)


@makes("SplitText", 5)
def _() -> Json:
    return case(
        {"Line Split Count": choice("011223")}
        | maybe(
            0.3,
            {
                "Maximum Fragment Size": SIZES,
                "Header Line Count": ["1", "2"],
                "Header Line Marker Characters": ["#", "#a"],
                "Remove Trailing Newlines": ["false"],
            },
        ),
        lambda: choice(["#a\n", "#a\n#b\n"]) + lines(),
    )


@makes("SplitContent", 2)
def _() -> Json:
    sequence = {"Byte Sequence Format": "Text", "Byte Sequence": choice([",", "\n", "aa", "\r\n", "a,", "é"])}
    return case(sequence | maybe(0.6, {"Keep Byte Sequence": ["true"], "Byte Sequence Location": ["Leading"]}))


@makes("RouteText", 4)
def _() -> Json:
    strategy = choice(
        options("""
        Satisfies Expression ¦ Starts With ¦ Ends With ¦ Contains ¦ Equals ¦ Matches Regular Expression
        Contains Regular Expression
    """)
    )

    def condition() -> str:
        if strategy == "Satisfies Expression":
            return expression(choice(["${line:«test»}", "${lineNo:«order»(«small»)}"]))
        return regex() if "Regular" in strategy else choice(["a", "A", "1", "e", "${t}", choice(WORDS)])

    return case(
        {"Matching Strategy": strategy}
        | dynamic(condition)
        | maybe(
            0.3,
            {
                "Routing Strategy": [
                    "Route to 'matched' if line matches all conditions",
                    "Route to 'matched' if lines matches any condition",
                ],
                "Ignore Leading/Trailing Whitespace": BOOLEAN,
                "Ignore Case": BOOLEAN,
                "Grouping Regular Expression": ["(.).*", "(.*?),(.*)", regex()],
            },
        )
    ) | {"order": "any"}


@makes("RouteOnContent", 2)
def _() -> Json:
    return case(
        dynamic(regex) | maybe(0.5, {"Match Requirement": ["content must contain match"], "Content Buffer Size": SIZES})
    )


@makes("MergeContent", 5)
def _() -> Json:
    properties = maybe(
        0.3,
        {
            "Attribute Strategy": ["Keep All Unique Attributes"],
            "Correlation Attribute Name": ["filename", "missing"],
            "Minimum Number of Entries": ["2", "3"],
            "Maximum Number of Entries": ["3", "4"],
            "Maximum Group Size": SIZES[2:],
        },
    ) | maybe(
        0.1,
        {
            "Minimum Group Size": SIZES[:3],
            "Merge Format": ["FlowFile Stream, v3", "FlowFile Stream, v2"],
            "Maximum number of Bins": ["1", "2"],
        },
    )
    if chance(0.6):
        properties |= {"Delimiter Strategy": "Text"} | maybe(
            0.7, {"Header File": ["[", "h\n"], "Footer File": ["]"], "Demarcator File": [",", "\n", "\\n"]}
        )
    made = case(properties, text, 2, 6)
    if chance(0.4):
        properties["Merge Strategy"] = "Defragment"
        count = str(len(made["inputs"]) + choice([0, 0, 0, 0, 1]))
        for index, file in enumerate(made["inputs"], choice([0, 1, 8])):
            file["attributes"] |= {
                "fragment.identifier": "f",
                "fragment.index": str(index),
                "fragment.count": count,
                "segment.original.filename": "whole",
            }
        shuffle(made["inputs"])
    if "Merge Format" in properties:
        made["then"] = {"from": "merged", "type": "UnpackContent", "properties": {}}
    return made | {"order": "any"}


@makes("FlattenJson", 2)
def _() -> Json:
    return case(
        maybe(
            0.4,
            {
                "flatten-json-separator": ["_", "/"],
                "flatten-mode": ["normal", "dot notation", "keep primitive arrays"],
                "ignore-reserved-characters": BOOLEAN,
                "flatten-json-pretty-print-json": BOOLEAN,
            },
        ),
        json_text,
    )


@makes("ValidateJson", 2)
def _() -> Json:
    rules: list[Json] = [
        {"type": kind} for kind in ("string", "integer", "number", "array", "object", ["string", "null"])
    ]
    rules += [{"minimum": 2}, {"maxLength": 4}, {"pattern": "^[a-z]+$"}, {"minItems": 1}, {"enum": [1, "a", None]}]
    rules += [
        {"items": choice(rules)},
        {"not": choice(rules)},
        {"oneOf": sample(rules, 2)},
        {"multipleOf": 0.5},
        {"format": "date"},
    ]
    schema = {"properties": {key: choice(rules) for key in sample(KEYS, 2)}, "required": sample(KEYS, randint(0, 1))}
    return case(
        {"JSON Schema": json.dumps(schema)} | maybe(0.4, {"JSON Schema Version": ["DRAFT_7", "DRAFT_2019_09"]}),
        json_text,
    )


@makes("EvaluateXPath", 2)
def _() -> Json:
    paths = options("""
        /order/name ¦ //price ¦ /order/user ¦ count(//items) ¦ sum(//price) ¦ //items[id>1]/name/text() ¦ string(//@n)
        /*/tags[last()]
    """)
    return case(
        {"Destination": choice(DESTINATIONS), "p": choice(paths)} | maybe(0.4, {"Return Type": ["string", "nodeset"]}),
        xml_text,
    )


def simple(
    name: str, content: Callable[[], str], always: dict[str, list[str]], sometimes: dict[str, list[str]]
) -> None:
    makes(name, 1)(lambda: case(maybe(1, always) | maybe(0.5, sometimes), content))


simple("SplitXml", xml_text, {}, {"Split Depth": ["2", "3"]})
simple("CountText", lines, {}, dict.fromkeys(COUNTS, BOOLEAN))
simple("ModifyBytes", lines, {}, {"Start Offset": SIZES, "End Offset": SIZES})
simple("SegmentContent", lines, {"Segment Size": SIZES[2:]}, {})
simple("ConvertCharacterSet", lines, {"Input Character Set": CHARSETS, "Output Character Set": CHARSETS}, {})
simple(
    "EncodeContent",
    text,
    {"Encoding": ["base64", "base32", "hex"]},
    {"Mode": ["Decode"], "Line Output Mode": ["MULTIPLE_LINES"], "Encoded Line Length": ["4", "10"]},
)
simple("FilterAttribute", text, {"Filtered Attributes": NAMES}, {"Filter Mode": ["Remove"]})
simple(
    "RetryFlowFile",
    text,
    {"retry-attribute": ["n", "x", "tries"]},
    {"maximum-retries": ["1", "${n}"], "Fail on Non-numerical Overwrite": BOOLEAN, "why": ["${t}"]},
)
simple("IdentifyMimeType", lambda: choice([lines, json_text, xml_text])(), {}, {"use-filename-in-detection": BOOLEAN})
simple(
    "ExtractGrok",
    lines,
    {"Grok Expression": GROK},
    {"Named captures only": BOOLEAN, "Keep Empty Captures": BOOLEAN},
)
simple(
    "CryptographicHashContent",
    text,
    {"hash_algorithm": options("MD5 ¦ SHA-1 ¦ SHA-512/224 ¦ SHA3-256 ¦ BLAKE2-256")},
    {"fail_when_empty": BOOLEAN},
)
simple("DuplicateFlowFile", text, {"Number of Copies": ["1", "2", "${t:length()}"]}, {})
simple("ParseSyslog", lambda: expand("«old»", SYSLOG), {}, {})
simple(
    "ParseSyslog5424", lambda: expand("«new»", SYSLOG), {}, {"nil_policy": ["OMIT", "DASH"], "include_policy": BOOLEAN}
)
simple(
    "EvaluateXQuery",
    xml_text,
    {
        "Destination": DESTINATIONS,
        "p": options("//name ¦ //price/text() ¦ count(//tags) ¦ for $i in //items return <i>{$i/id}</i>"),
    },
    {"Output: Method": ["text", "html"], "Output: Omit XML Declaration": BOOLEAN, "Output: Indent": BOOLEAN},
)


@makes("GenerateFlowFile", 2)
def _() -> Json:
    properties = maybe(
        0.4, {"Batch Size": ["2"], "character-set": CHARSETS, "mime-type": ["text/plain"], "p": [expression()]}
    )
    return {"properties": {"generate-ff-custom-text": choice([lines(), expression()]) or "x"} | properties}


@makes("CompressContent", 1)
def _() -> Json:
    formats = options("gzip ¦ deflate ¦ bzip2 ¦ xz-lzma2 ¦ lzma ¦ snappy ¦ snappy framed ¦ lz4-framed ¦ zstd")
    back = {"Mode": "decompress"} | maybe(0.5, {"Update Filename": BOOLEAN})
    made = case({"Compression Format": choice(formats)} | maybe(0.5, {"Update Filename": BOOLEAN}))
    return made | {"then": {"from": "success", "type": "CompressContent", "properties": back}}


@makes("ValidateCsv", 2)
def _() -> Json:
    rules = options("""
        Null ¦ NotNull() ¦ ParseInt() ¦ Optional(ParseDouble()) ¦ ParseBool() ¦ StrMinMax(1, 5) ¦ Unique()
        LMinMax(1, 3) ¦ Strlen(4) ¦ StrRegEx("[a-z]+") ¦ ParseDate("yyyy-MM-dd") ¦ IsIncludedIn("Faro", "1")
        ForbidSubStr("a") ¦ ParseBigDecimal() ¦ StrNotNullOrEmpty()
    """)
    columns = sample(list(records.COLUMNS), 2)
    properties = maybe(0.5, {"validate-csv-header": BOOLEAN, "validate-csv-strategy": ["Line by line validation"]})
    properties["validate-csv-schema"] = ", ".join(sample(rules, 2))
    return case(properties, lambda: records.as_csv(records.table(columns), columns, ","))


@makes("LookupAttribute", 1)
def _() -> Json:
    properties = dynamic(lambda: choice(["${n}", "a", "${missing}", "1"])) | maybe(
        0.5, {"include-empty-values": BOOLEAN}
    )
    return case({"lookup-service": "table"} | properties, text) | {"services": [dict(TABLE)]}
