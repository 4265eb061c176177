"""A FlowFile as HTML: its attributes, and the start of its content."""

import base64
import codecs
import csv
import io
import json
import re
from contextlib import suppress
from itertools import islice

from headrace._core import FlowFile
from headrace._display.page import muted, panel, shortened, table
from headrace._display.text import counted, data_size, escape
from headrace._frames import csv_dialect, json_records, record_format

_MOST_READ = 1 << 20
_LARGEST_IMAGE = 4 << 20
_MOST_CHARACTERS = 2000
_MOST_BYTES = 128
_MOST_ROWS = 10
_MOST_COLUMNS = 30
_MOST_ATTRIBUTES = 100
# Not SVG, which can hold scripts.
_IMAGES = {"png": rb"\x89PNG\r\n", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8[79]a", "webp": rb"(?s)RIFF....WEBP"}


def flowfile_html(file: FlowFile) -> str:
    attributes = file.attributes
    facts = " · ".join(filter(None, [data_size(file.size), attributes.get("mime.type")]))
    body = f"<b>{shortened(attributes.get('filename', 'FlowFile'))}</b> {muted(facts)}{preview(file)}"
    if attributes:
        rows = [(muted(name), shortened(value)) for name, value in sorted(attributes.items())[:_MOST_ATTRIBUTES]]
        body += f"<details open><summary>{counted(len(attributes), 'attribute')}</summary>{table(rows)}</details>"
    return panel(body)


def preview(file: FlowFile) -> str:
    with file.open() as content:
        start = content.read(_MOST_READ)
    if not start:
        return ""
    if file.size <= _LARGEST_IMAGE and (image := next((it for it in _IMAGES if re.match(_IMAGES[it], start)), None)):
        return f'<img alt="The content" src="data:image/{image};base64,{base64.b64encode(file.content).decode()}">'
    is_whole = len(start) == file.size
    try:
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(start, final=is_whole)
    except UnicodeDecodeError:
        return _hexadecimal(start[:_MOST_BYTES], file.size)
    if "\0" in text:
        return _hexadecimal(start[:_MOST_BYTES], file.size)
    format = record_format(file)
    # What is not as it claims to be is shown as it is.
    with suppress(ValueError, csv.Error, RecursionError):
        if format == "json" and is_whole:
            return _json(text)
        if format in ("csv", "tsv"):
            rows = csv.reader(io.StringIO(text, newline=""), **csv_dialect(text, format))
            header, *records = islice(filter(None, rows), _MOST_ROWS + 2)
            return _records(header, records, f"the first {_MOST_ROWS} records")
    return _plain(text)


def _json(text: str) -> str:
    records = json_records(text)
    if len(records) < 2 or not all(isinstance(record, dict) for record in records):
        return _plain(json.dumps(json.loads(text), indent=2, ensure_ascii=False))
    shown = records[: _MOST_ROWS + 1]
    header = list(dict.fromkeys(name for record in shown for name in record))
    values = [[record.get(name, "") for name in header] for record in shown]
    rows = [[it if isinstance(it, str) else json.dumps(it, ensure_ascii=False) for it in row] for row in values]
    return _records(header, rows, f"{_MOST_ROWS} of {len(records):,} records")


def _records(header: list[str], rows: list[list[str]], note_if_cut: str) -> str:
    head, *body = ([shortened(cell) for cell in row[:_MOST_COLUMNS]] for row in [header, *rows[:_MOST_ROWS]])
    notes = [note_if_cut] * (len(rows) > _MOST_ROWS)
    notes += [f"{_MOST_COLUMNS} of {len(header):,} fields"] * (len(header) > _MOST_COLUMNS)
    return table(body, head) + muted(", ".join(notes))


def _plain(text: str) -> str:
    # A browser drops the first line break in this element.
    return f"<pre>\n{escape(text[:_MOST_CHARACTERS])}{'…' * (len(text) > _MOST_CHARACTERS)}</pre>"


def _hexadecimal(start: bytes, size: int) -> str:
    rows = (start[offset : offset + 16] for offset in range(0, len(start), 16))
    lines = [f"{row.hex(' '):49}{re.sub(rb'[^ -~]', b'.', row).decode()}" for row in rows]
    return _plain("\n".join(lines + ["…"] * (size > len(start))))
