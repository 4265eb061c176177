import { useState } from "react";
import { call } from "../api/client";
import type { Point } from "../api/types";
import { flow, select } from "../state/flow";
import { closeDialog, dialog } from "../state/screen";
import { Await, useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Table } from "../ui/Table";
import { placeFor } from "./adding";
import { upload } from "./changes";
import { edit } from "./history";

interface Findings {
  name: string;
  problems: { component: string; property?: string; kind: string; message: string }[];
}

const HEADINGS = {
  unreadable: "Cannot be read",
  unsupported: "Not supported by Headrace",
  environment: "Missing on this server",
  invalid: "To be configured after the import",
};

export function offerImport(file: File | undefined, around: Point): void {
  if (file) dialog.set(<Import key={file.name} file={file} around={around} />);
}

export function chooseFile(around: Point): void {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = () => offerImport(input.files?.[0], around);
  input.click();
}

function Problems({ problems }: Pick<Findings, "problems">) {
  if (problems.length === 0) return <p className="message good">Headrace can run all of this flow.</p>;
  return Object.entries(HEADINGS).map(([kind, heading]) => {
    const own = problems.filter((it) => it.kind === kind);
    const alike = Map.groupBy(own, (it) => (it.property ? `${it.property}: ${it.message}` : it.message));
    const rows = [...alike].map(([message, all]) => [[...new Set(all.map((it) => it.component))].join("\n"), message]);
    return (
      own.length > 0 && (
        <details key={kind} open={kind !== "invalid" || own.length === problems.length}>
          <summary>
            {heading} <span className={`chip ${kind === "invalid" ? "" : "bad"}`}>{own.length}</span>
          </summary>
          <Table className="pairs" rows={rows} />
        </details>
      )
    );
  });
}

function Import({ file, around }: { file: File; around: Point }) {
  const answer = useAnswer(null, () => call<Findings>("POST", "/flow/definition-problems", file));
  const [typed, setTyped] = useState<string>();
  const name = typed ?? answer.value?.name ?? "";
  async function submit() {
    let id = "";
    await edit(`Import ${name}`, async (log) => {
      ({ id } = await upload(log, flow.value.id, file, name, placeFor("process-groups", around)));
    });
    if (!id) return;
    closeDialog();
    select([id]);
  }
  return (
    <Dialog title={`Import ${file.name}`} className="wide">
      <Await answer={answer}>
        {({ problems }) => (
          <>
            <label className="field">
              <span>Name of the new group</span>
              <input value={name} onChange={(event) => setTyped(event.target.value)} />
            </label>
            <div className="scrolling">
              <Problems problems={problems} />
            </div>
            <footer>
              <small>Nothing has been created yet.</small>
              <Button run={closeDialog}>Cancel</Button>
              <Button className="primary" run={submit}>
                Import
              </Button>
            </footer>
          </>
        )}
      </Await>
    </Dialog>
  );
}
