"""pandas in and out. It is imported only when a DataFrame is asked for."""

import datetime
import decimal
import io
import json
import re
import uuid
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from headrace._core import FlowFile
from headrace._errors import HeadraceError
from headrace._values import is_frame as is_frame  # The extension looks for it here.

if TYPE_CHECKING:
    from pandas import DataFrame

_BOM = b"\xef\xbb\xbf"
_FORMATS = {
    "json": "json",
    "jsonl": "json",
    "ndjson": "json",
    "csv": "csv",
    "tsv": "tsv",
    "tab-separated-values": "tsv",
}


def flowfile_of(frame: "DataFrame") -> FlowFile:
    """A JSON array of the rows. An index that has a name becomes a field."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = frame.columns.map(str)
    if names.has_duplicates:
        raise HeadraceError(f"the DataFrame has several columns named {names[names.duplicated()][0]!r}")
    # `to_json` would round numbers to 15 digits.
    rows = frame.astype(object).where(frame.notna(), None).set_axis(names, axis=1).to_dict("records")
    try:
        content = json.dumps(rows, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)
    except (TypeError, ValueError) as error:
        raise HeadraceError(f"the DataFrame cannot be written as JSON: {error}") from None
    return FlowFile(content, {"mime.type": "application/json", "record.count": str(len(rows))})


def _plain(value: Any) -> object:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal | uuid.UUID):
        return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}; convert that column to text")


def record_format(file: FlowFile) -> str | None:
    """`json`, `csv`, `tsv` or `parquet`. The content goes first, as attributes outlive a change of format."""
    with file.open() as content:
        start = content.read(256)
    if start.startswith(b"PAR1"):
        return "parquet"
    if start.removeprefix(_BOM).lstrip()[:1] in (b"{", b"["):
        return "json"
    attributes = file.attributes
    subtype = attributes.get("mime.type", "").partition(";")[0].rpartition("/")[2].strip()
    return _FORMATS.get(subtype.lower()) or _FORMATS.get(
        PurePosixPath(attributes.get("filename", "")).suffix[1:].lower()
    )


def json_records(text: str) -> list[Any]:
    """The values of one JSON document or of several in a row, with each array replaced by its items."""
    decode, space, records = json.JSONDecoder().raw_decode, json.decoder.WHITESPACE.match, []  # type: ignore[attr-defined]
    end = 0
    while (start := space(text, end).end()) < len(text):
        value, end = decode(text, start)
        records += value if isinstance(value, list) else [value]
    return records


def records_frame(files: Iterable[FlowFile]) -> "DataFrame":
    pandas = _pandas()
    frames: list[DataFrame] = []
    records: list[Any] = []  # A run of JSON FlowFiles, often of one record each, makes one frame.
    for file in (file for file in files if file.size):
        name, format = file.attributes.get("filename", "the FlowFile"), record_format(file)
        try:
            if format == "json":
                records += json_records(file.content.decode("utf-8-sig"))
                continue
            if format is None:
                raise ValueError("it is not JSON or Parquet, and neither its mime.type nor its filename says CSV")
            content = file.content
            frame = pandas.read_parquet(io.BytesIO(content)) if format == "parquet" else _csv_frame(content, format)
        except ValueError as error:
            raise HeadraceError(f"cannot make a DataFrame of {name}: {error}") from error
        frames += [pandas.DataFrame(records), frame] if records else [frame]
        records = []
    if records or not frames:
        frames.append(pandas.DataFrame(records))
    whole: DataFrame = pandas.concat(frames, ignore_index=True)
    return whole


def csv_dialect(text: str, format: str) -> dict[str, Any]:
    """NiFi writes a backslash before each quote and backslash. Any other backslash shows that it is not an escape."""
    escapes = "\\" not in re.sub(r'\\[\\"]', "", text)
    return {"delimiter": "\t" if format == "tsv" else ",", "escapechar": "\\" if escapes else None}


def _csv_frame(content: bytes, format: str) -> "DataFrame":
    pandas, text = _pandas(), content.decode("utf-8-sig")
    dialect, advice = csv_dialect(text, format), "read it with pandas.read_csv(flowfile.open(), ...)"
    header = text.partition("\n")[0]
    if dialect["delimiter"] not in header and (separator := re.search("[,;|\t]", header)):
        raise ValueError(f"its fields are separated by {separator[0]!r}; {advice}")
    # Before 3.1, which deprecates the option, pandas rounds a number's last digit unless it is told not to.
    is_exact = [int(part) for part in pandas.__version__.split(".")[:2]] >= [3, 1]
    options = {**dialect, **({} if is_exact else {"float_precision": "round_trip"})}
    frame: DataFrame = pandas.read_csv(io.StringIO(text), keep_default_na=False, na_values=[""], **options)
    if not frame.index.equals(pandas.RangeIndex(len(frame))):
        raise ValueError(f"its rows have more fields than its first line; {advice}")
    return frame


def flowfiles_frame(outputs: Iterable[tuple[str, FlowFile]]) -> "DataFrame":
    rows = []
    for port, file in outputs:
        row: dict[str, object] = {"port": port, "content": _text_or_bytes(file), "size": file.size}
        rows.append(row | {f"attributes.{key}" if key in row else key: it for key, it in file.attributes.items()})
    frame: DataFrame = _pandas().DataFrame(rows, columns=None if rows else ["port", "content", "size"])
    return frame


def _text_or_bytes(file: FlowFile) -> str | bytes:
    try:
        return file.text
    except UnicodeDecodeError:
        return file.content


def _pandas() -> Any:
    try:
        import pandas
    except ImportError as error:
        raise HeadraceError("this needs pandas: pip install pandas") from error
    return pandas
