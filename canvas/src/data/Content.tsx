import { useEffect, useMemo, useState } from "react";
import { request, save } from "../api/client";
import { Await, useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { bytes as inUnits } from "../ui/format";
import { Table } from "../ui/Table";
import { Tabs } from "../ui/Tabs";
import { asText, asValues, delimitedGrid, hexDump, imageType, indented, MOST_ROWS, recordGrid } from "./readings";

const MOST_TEXT = 1 << 20;
const MOST_IMAGE = 16 << 20;
const MOST_HEX = 16 << 10;

interface Head {
  bytes: Uint8Array<ArrayBuffer>;
  size: number;
  type: string;
}

/** Reads no more than can be shown. */
async function readHead(path: string): Promise<Head> {
  const response = await request("GET", path);
  const reader = response.body?.getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let [length, most] = [0, MOST_TEXT];
  while (reader && length <= most) {
    const { value } = await reader.read();
    if (!value) break;
    if (length === 0 && imageType(value)) most = MOST_IMAGE;
    chunks.push(value);
    length += value.length;
  }
  await reader?.cancel();
  const bytes = new Uint8Array(await new Blob(chunks).slice(0, most).arrayBuffer());
  const size = Math.max(Number(response.headers.get("Content-Length")), length);
  return { bytes, size, type: response.headers.get("Content-Type") ?? "" };
}

function Picture({ bytes }: Pick<Head, "bytes">) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const url = URL.createObjectURL(new Blob([bytes], { type: imageType(bytes) }));
    setUrl(url);
    return () => URL.revokeObjectURL(url);
  }, [bytes]);
  return <img src={url} alt="The content" />;
}

function tabsFor({ bytes, size, type }: Head, filename: string) {
  const isCut = size > bytes.length;
  const text = asText(bytes, isCut);
  const values = text === undefined ? undefined : asValues(text, isCut);
  const hint = `${type} ${filename.split(".").at(-1)}`;
  const separator = /tsv|tab-separated/i.test(hint) ? "\t" : /csv/i.test(hint) ? "," : undefined;
  const grid = values ? recordGrid(values) : text && separator && delimitedGrid(text, separator);
  const isJson = values || (isCut && type.includes("json"));
  const table = grid && grid.rows.length > 0 && (
    <>
      <Table className="grid" {...grid} />
      {grid.rows.length >= MOST_ROWS && <p className="nothing">These are the first {MOST_ROWS} records.</p>}
    </>
  );
  const tabs = {
    Image: !isCut && imageType(bytes) && <Picture bytes={bytes} />,
    Table: table,
    JSON: isJson && text && <pre>{indented(text)}</pre>,
    Text: !imageType(bytes) && <pre>{text ?? new TextDecoder().decode(bytes)}</pre>,
    Hex: (
      <pre className="hex">
        {hexDump(bytes.subarray(0, MOST_HEX))}
        {size > MOST_HEX && "\n…"}
      </pre>
    ),
  };
  const isOneRecord = values && grid && grid.rows.length === 1;
  return { tabs, first: text === undefined && !tabs.Image ? "Hex" : isOneRecord ? "JSON" : undefined };
}

function Views({ head, filename }: { head: Head; filename: string }) {
  const views = useMemo(() => tabsFor(head, filename), [head, filename]);
  return head.size === 0 ? <p className="nothing">The content is empty.</p> : <Tabs {...views} />;
}

export function Content({ path, filename }: { path: string; filename: string }) {
  const answer = useAnswer(path, () => readHead(path));
  return (
    <div className="content">
      <Await answer={answer}>
        {(head) => (
          <>
            <div className="corner">
              <small>
                {head.size > head.bytes.length && `The first ${inUnits(head.bytes.length)} of `}
                {inUnits(head.size)}
              </small>
              <Button icon="download" label="Download the content" run={() => save(path, filename)} />
            </div>
            <Views head={head} filename={filename} />
          </>
        )}
      </Await>
    </div>
  );
}
