/** The ways to read a FlowFile's bytes. */

export interface Grid {
  head: string[];
  rows: string[][];
}

export const MOST_ROWS = 500;
const MOST_COLUMNS = 60;
const DEEPEST_INDENT = 40;
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;

/** Only formats that can hold no script. */
const IMAGES = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8[79]a/, webp: /^RIFF.{4}WEBP/s };

export function imageType(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  const found = Object.entries(IMAGES).find(([, magic]) => magic.test(start));
  return found && `image/${found[0]}`;
}

/** Undefined if it is not UTF-8. The start of a longer content may end within a character. */
export function asText(bytes: Uint8Array, isCut: boolean): string | undefined {
  try {
    return bytes.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: isCut });
  } catch {
    return undefined;
  }
}

/** Numbers keep their digits, which a double would not. */
function parse(json: string): unknown {
  const exact = JSON as unknown as { rawJSON?: (source: string) => unknown };
  const keep = (_: string, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && context?.source && exact.rawJSON ? exact.rawJSON(context.source) : value;
  return JSON.parse(json, keep);
}

/** The values of a JSON document, or of one with a value on each line. */
export function asValues(text: string, isCut: boolean): unknown[] | undefined {
  const lines = text
    .split("\n")
    .slice(0, isCut ? -1 : undefined)
    .filter((line) => line.trim());
  for (const documents of /^\s*[[{]/.test(text) ? [[text], lines] : []) {
    try {
      if (documents.length > 0) return documents.map(parse);
    } catch {
      // It may be the other kind.
    }
  }
  return undefined;
}

/** Token by token, so that nothing but white space changes. */
export function indented(json: string): string {
  let depth = 0;
  const line = () => `\n${"  ".repeat(Math.max(Math.min(depth, DEEPEST_INDENT), 0))}`;
  return json.replace(new RegExp(String.raw`${STRING}|[[{]\s*[\]}]|[[\]{},:]|\s+`, "g"), (token) => {
    if (token === "{" || token === "[") depth += 1;
    if (token === "}" || token === "]") depth -= 1;
    if (["{", "[", ","].includes(token)) return token + line();
    if (["}", "]"].includes(token)) return line() + token + (depth === 0 ? "\n" : "");
    return token === ":" ? ": " : token.trim();
  });
}

export function recordGrid(values: unknown[]): Grid | undefined {
  const records = values.flat().slice(0, MOST_ROWS);
  if (records.length === 0 || !records.every((it) => it && Object.getPrototypeOf(it) === Object.prototype))
    return undefined;
  const fields = records.map((it) => new Map(Object.entries(it as object)));
  const head = [...new Set(fields.flatMap((it) => [...it.keys()]))].slice(0, MOST_COLUMNS);
  const cell = (value: unknown) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  return { head, rows: fields.map((it) => head.map((name) => cell(it.get(name)))) };
}

/** As RFC 4180 has it, with a header line. */
export function delimitedGrid(text: string, separator: "," | "\t"): Grid {
  const field = new RegExp(String.raw`(?:"((?:[^"]|"")*)"|([^${separator}\r\n]*))(${separator}|\r\n|\n|\r|$)`, "gy");
  const rows: string[][] = [];
  let row: string[] = [];
  for (const [all, quoted, bare = "", end] of text.matchAll(field)) {
    if (rows.length > MOST_ROWS || (all === "" && row.length === 0)) break;
    if (row.length < MOST_COLUMNS) row.push(quoted?.replaceAll('""', '"') ?? bare);
    if (end === separator) continue;
    rows.push(row);
    row = [];
  }
  return { head: rows[0] ?? [], rows: rows.slice(1) };
}

export function hexDump(bytes: Uint8Array): string {
  const lines = Array.from({ length: Math.ceil(bytes.length / 16) }, (_, line) => {
    const chunk = [...bytes.subarray(line * 16, line * 16 + 16)];
    const digits = chunk.map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
    const letters = String.fromCharCode(...chunk).replace(/[^ -~]/g, ".");
    return `${(line * 16).toString(16).padStart(8, "0")}  ${digits.padEnd(47)}  ${letters}`;
  });
  return lines.join("\n");
}
