"""Random Expression Language, JSONPath and RecordPath."""

from random import choice

from records import record_type
from values import (
    DATES,
    FRACTIONS,
    KEYS,
    WHOLES,
    ZONES,
    Json,
    Rules,
    attributes,
    chance,
    date_pattern,
    date_text,
    document,
    expand,
    mistyped,
    options,
    printed,
    regex,
    text,
)


def quoted(value: str) -> str:
    quote = '"' if "'" in value or chance(0.15) else "'"
    return quote + value.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n") + quote


JSON_PATH: Rules = {
    "path": options("""
        $.«key» ¦ $.«key» ¦ $.user.«key» ¦ $.items«index» ¦ $.items«index».«key» ¦ $.items«index».«key» ¦ $.tags«index»
        $«step» ¦ $«step»«step» ¦ $«step»«step»«step» ¦ $..«key» ¦ $..«key»«step» ¦ $.items[?(«test»)] ¦ $ ¦ $.* ¦ «key»
        $.items[?(«test»)].«key» ¦ $..[?(«test»)] ¦ $[?(«test»)] ¦ $.tags[?(@ «compare» «literal»)] ¦ $.tags.«function»
        $.«key».«function» ¦ $..price.«function» ¦ $.items[*].«key».«function» ¦ $.items[?(«test»)].«function»
    """),
    "step": options(".«key» ¦ .«key» ¦ ['«key»'] ¦ .['«key»'] ¦ ['«key»','«key»'] ¦ .* ¦ «index» ¦ ..«key»"),
    "index": options("[0] ¦ [0] ¦ [1] ¦ [-1] ¦ [5] ¦ [*] ¦ [*] ¦ .[*] ¦ [0,1] ¦ [1:] ¦ [:2] ¦ [-2:] ¦ [0:1] ¦ [:-1]"),
    "test": options("""
        @.«field» ¦ !@.«field» ¦ @.«field» «compare» «literal» ¦ @.«field» «compare» «literal» ¦ @.id«compare»2
        @.«field» «compare» $.«key» ¦ «test» && «test» ¦ «test» || «test» ¦ !(«test») ¦ @.name =~ /.*a.*/i
        @.«field» =~ /\\d+/ ¦ @.«field» in [«literal», «literal»] ¦ @.«field» nin [«literal»]
        @.«field» contains «literal» ¦ @.«field» size 1 ¦ @.«field» empty false ¦ @.id in $.tags ¦ @.name.length() > 3
        @.«field» anyof [1, 'a']
    """),
    "compare": options("== ¦ == ¦ != ¦ < ¦ <= ¦ > ¦ >="),
    "literal": options("""1 ¦ 2 ¦ 2.5 ¦ 1.0 ¦ '2' ¦ 'a' ¦ "alpha" ¦ true ¦ null ¦ '' ¦ -1"""),
    "function": options("length() ¦ length() ¦ size() ¦ sum() ¦ min() ¦ avg() ¦ keys() ¦ first() ¦ index(1)"),
    "field": options("id ¦ name ¦ price ¦ a"),
    "key": KEYS,
}


def json_path() -> str:
    path = expand("«path»", JSON_PATH)
    return mistyped(path) if chance(0.1) else path


def parsed_date() -> str:
    if chance(0.3):
        pattern = quoted(date_pattern())
        return f"n:format({pattern}):toDate({pattern})"
    pattern = choice(list(DATES))
    value = choice(DATES[pattern]) if chance(0.9) else date_text()
    zone = f", '{choice(ZONES)}'"
    call = choice(
        [f"toDate({quoted(pattern)})", f"toDate({quoted(pattern)}{zone})", f"toInstant({quoted(pattern)}{zone})"]
    )
    return f"literal('{value}'):{call}"


LITERALS: Rules = {
    "literal": lambda: quoted(text()),
    "piece": options("""'a' ¦ ',' ¦ '.' ¦ ' ' ¦ '' ¦ 'e' ¦ '/' ¦ 'ab' ¦ '1' ¦ "-" ¦ 'é' ¦ '_'"""),
    "small": options("0 ¦ 1 ¦ 1 ¦ 2 ¦ 2 ¦ 3 ¦ 5 ¦ 12 ¦ -1 ¦ '2'"),
    "regex": lambda: quoted(regex()),
    "replacement": options(r"'' ¦ '_' ¦ 'X' ¦ '$1' ¦ '[$0]' ¦ '$2-$1' ¦ '\\$' ¦ '\\\\'"),
    "pattern": lambda: quoted(date_pattern()),
    "zone": [f"'{zone}'" for zone in ZONES],
    "digest": options("'MD5' ¦ 'SHA-1' ¦ 'SHA-256' ¦ 'SHA-512'"),
}

LANGUAGE: Rules = {
    **LITERALS,
    "value": options("""
        ${«any»} ¦ ${«any»} ¦ ${«any»} ¦ ${«any»} ¦ ${ «any» } ¦ «glue»${«any»}«glue» ¦ ${«any»}-${«any»} ¦ ${«many»}
    """),
    "glue": ["", "/", "a ", "$", "$$", "{", "}", "'", '"', "\\", "#", "\n", "#{p}"],
    "any": options("«text» ¦ «text» ¦ «text» ¦ «number» ¦ «truth» ¦ «date» ¦ «json»"),
    "name": options("s ¦ s ¦ t ¦ t ¦ n ¦ x ¦ list ¦ filename ¦ my.attr ¦ 'my.attr' ¦ missing ¦ literal(«literal»)"),
    "text": options("""
        «name» ¦ «name»:«edit» ¦ «name»:«edit» ¦ «name»:«edit»:«edit» ¦ «any»:«edit» ¦ «truth»:ifElse(«T», «T»)
        «date»:«format» ¦ «number»:toRadix(«radix») ¦ «number»:toRadix(«radix», «small»)
    """),
    "T": options("""
        «piece» ¦ «piece» ¦ «piece» ¦ «literal» ¦ «literal» ¦ ${«name»} ¦ ${«any»} ¦ '<${s}>' ¦ «N» ¦ true ¦ #{p}
    """),
    "edit": options("""
        toUpper() ¦ toLower() ¦ trim() ¦ toString() ¦ append(«T») ¦ prepend(«T») ¦ substring(«small») ¦ repeat(«small»)
        substring(«small», «small») ¦ substring(0, ${«number»}) ¦ substringBefore(«T») ¦ substringAfter(«T»)
        substringBeforeLast(«T») ¦ substringAfterLast(«T») ¦ replace(«T», «T») ¦ replaceNull(«T») ¦ replaceEmpty(«T»)
        replaceAll(«regex», «replacement») ¦ replaceAll(«regex», «T») ¦ replaceFirst(«regex», «replacement»)
        padLeft(«small», «T») ¦ padRight(«small», «T») ¦ padLeft(«small») ¦ escape«markup»() ¦ unescape«markup»()
        escape«markup»():unescape«markup»() ¦ urlEncode() ¦ urlDecode() ¦ base64Encode() ¦ base64Decode()
        hash(«digest») ¦ getDelimitedField(«small») ¦ getDelimitedField(«small», «piece»)
        getDelimitedField(«small», ',', '"', '\\\\', true) ¦ UUID5('245b55a8-397d-4480-a41e-16603c8cf9ad')
        UUID3('245b55a8-397d-4480-a41e-16603c8cf9ad') ¦ evaluateELString() ¦ replaceByPattern('a.*:one, \\\\d+:two')
        replaceAll(«T», «T») ¦ padLeft(«T», «T») ¦ substring(«T») ¦ format(«T»)
    """),
    "markup": options("Json ¦ Xml ¦ Csv ¦ Html3 ¦ Html4"),
    "format": options("format(«pattern») ¦ format(«pattern», «zone») ¦ formatInstant(«pattern», «zone»)"),
    "radix": options("2 ¦ 8 ¦ 16 ¦ 36"),
    "number": options("""
        n ¦ n:«sum» ¦ x:«sum» ¦ «number»:«sum» ¦ «number»:«sum» ¦ «any»:«sum» ¦ «text»:length() ¦ «text»:indexOf(«T»)
        «text»:lastIndexOf(«T») ¦ «date»:toNumber() ¦ «date»:toMicros() ¦ «date»:toNanos() ¦ literal(«N»)
        n:fromRadix(«radix»)
    """),
    "N": [*WHOLES, *FRACTIONS[:5], "${n}", "${x}", "${«number»}", "'3'", "'2.5'", "${missing}", "1e2"],
    "sum": options("""
        plus(«N») ¦ minus(«N») ¦ multiply(«N») ¦ divide(«N») ¦ mod(«N») ¦ toNumber() ¦ toDecimal()
        toDecimal():math(«math») ¦ math(«math») ¦ toDecimal():math('pow', 2.0) ¦ toNumber():math('max', «N»)
    """),
    "math": options("'abs' ¦ 'ceil' ¦ 'floor' ¦ 'round' ¦ 'sqrt' ¦ 'signum' ¦ 'rint'"),
    "truth": options("""
        «name»:«test» ¦ «text»:«test» ¦ «any»:«test» ¦ «number»:«order»(«N») ¦ «any»:«order»(«N») ¦ «truth»:not()
        «truth»:and(${«truth»}) ¦ «truth»:or(${«truth»}) ¦ «name»:or(true)
    """),
    "order": options("gt ¦ ge ¦ lt ¦ le ¦ equals"),
    "test": options("""
        isNull() ¦ notNull() ¦ isEmpty() ¦ isJson() ¦ equals(«T») ¦ equalsIgnoreCase(«T») ¦ startsWith(«T»)
        endsWith(«T») ¦ contains(«T») ¦ in(«T», «T», «T») ¦ find(«regex») ¦ matches(«regex»)
    """),
    "date": options("«parsed» ¦ «parsed» ¦ «parsed» ¦ n:toDate() ¦ n ¦ «parsed»:toNumber():plus(86400000)"),
    "parsed": parsed_date,
    "json": options("""
        doc:jsonPath(«path») ¦ doc:jsonPath(«path») ¦ doc:jsonPath(«path») ¦ doc:jsonPathDelete(«path»)
        doc:jsonPathSet(«path», «T») ¦ doc:jsonPathAdd(«path», «T») ¦ doc:jsonPathPut(«path», 'k', «T»)
    """),
    "path": lambda: quoted(json_path()),
    "many": options("""
        «each»:«test» ¦ «each»:«edit»:«test» ¦ «each»:«test»:not() ¦ «all»:join(«piece») ¦ «all»:«edit»:join(«piece»)
        «all»:count() ¦ «all»:«test»:count() ¦ «all»:«test»:count():«sum» ¦ «all»:join(«piece»):«edit»
    """),
    "each": options("""
        «all» ¦ anyAttribute('s', 'missing') ¦ anyMatchingAttribute('[st]') ¦ anyDelineatedValue(${list}, ',')
    """),
    "all": options("""
        allAttributes('s', 't', 'missing') ¦ allMatchingAttributes('my.*') ¦ allDelineatedValues(${«text»}, «piece»)
    """),
}


def expression(kind: str = "«value»") -> str:
    """One for a processor, which has no parameters."""
    return expand(kind, LANGUAGE).replace("#{p}", "'p'")


def expression_case() -> Json:
    source = expand("«value»", LANGUAGE)
    source = mistyped(source) if chance(0.2) else source
    return {
        "expression": source,
        "parameters": {"p": text()},
        "attributes": attributes() | ({"doc": printed(document())} if "doc:" in source else {}),
    }


RECORD_PATH: Rules = {
    **LITERALS,
    "any": options("«path» ¦ «path» ¦ «call» ¦ «call» ¦ «call»"),
    "path": options("""
        «field» ¦ «field» ¦ /«key» ¦ /«key»/«key» ¦ /items«index» ¦ /items«index»/«key» ¦ /tags«index» ¦ //«key» ¦ /*
        /user/* ¦ /items[*][«test»] ¦ /items[*][«test»]/«key» ¦ /user[«test»]/name ¦ «field»[«own»] ¦ /tags[*][«own»]
        /user/name/../id
    """),
    "field": options("/name ¦ /name ¦ /user['name'] ¦ /user[*] ¦ /id ¦ /user/name ¦ /user/price ¦ /items[0]/name ¦ /a"),
    "index": options("[0] ¦ [1] ¦ [-1] ¦ [*] ¦ [*] ¦ [0..1] ¦ [0, 2] ¦ [1..-1] ¦ [7]"),
    "key": KEYS,
    "test": options("""
        ./id «compare» «small» ¦ ./name «compare» «literal» ¦ ./«key» «compare» /«key» ¦ contains(./name, «piece»)
        not(«test») ¦ isEmpty(./«key») ¦ isBlank(./«key») ¦ matchesRegex(./name, «regex») ¦ startsWith(./«key», «piece»)
    """),
    "own": options(". «compare» «T» ¦ containsRegex(., «regex») ¦ endsWith(., «piece») ¦ not(isEmpty(.))"),
    "compare": options("= ¦ = ¦ != ¦ < ¦ <= ¦ > ¦ >="),
    "S": options("«field» ¦ «field» ¦ «field» ¦ «path» ¦ «call»"),
    "T": options("«piece» ¦ «piece» ¦ «literal» ¦ «field» ¦ «small»"),
    "call": options("""
        toUpperCase(«S») ¦ toLowerCase(«S») ¦ trim(«S») ¦ concat(«S», «T», «S») ¦ substring(«S», «small», «small»)
        substringBefore(«S», «T») ¦ substringAfter(«S», «T») ¦ substringBeforeLast(«S», «T»)
        substringAfterLast(«S», «T») ¦ replace(«S», «T», «T») ¦ replaceRegex(«S», «regex», «replacement»)
        replaceNull(«S», «T») ¦ coalesce(«S», «S») ¦ padLeft(«S», «small», «piece») ¦ padRight(«S», «small»)
        hash(«S», «digest») ¦ base64Encode(«S») ¦ fieldName(«path») ¦ base64Decode(base64Encode(«S»))
        toString(«S», 'UTF-8') ¦ toString(toBytes(«S», 'UTF-16'), 'UTF-16') ¦ count(«path») ¦ escapeJson(«S»)
        unescapeJson(escapeJson(«S»)) ¦ join(«piece», «S», «S») ¦ uuid5(«S») ¦ mapOf('k', «S») ¦ format(/id, «pattern»)
        format(«S», «pattern», «zone») ¦ «date» ¦ format(«date», «pattern», «zone») ¦ recordOf('k', «S»)
        anchored(/items[*], concat(/name, «piece»))
    """),
    "date": options("toDate(/when, «when») ¦ toDate(/when, «when», «zone»)"),
    "when": ["WHEN"],
}


def record_path(kind: str = "«any»", when: str = "yyyy-MM-dd") -> str:
    return expand(kind, RECORD_PATH).replace("WHEN", quoted(when))


def record_path_case() -> Json:
    when = choice(list(DATES))
    path = record_path(when=when)
    made = {"path": mistyped(path) if chance(0.15) else path}
    if chance(0.3):
        return made | {"record": document(0), "schema": record_type("order", ["id", "name", "user", "items", "tags"])}
    return made | {"record": document() | {"when": choice(DATES[when])}}
