import { call, get, pause } from "../api/client";
import { nameOf, pathOf } from "../api/entities";
import type { Entity } from "../api/types";
import { act } from "../edit/history";
import { useLoad } from "../state/live";
import { announce } from "../state/screen";
import { Await, useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { confirm } from "../ui/Dialog";
import { bytes, counted, duration, percent, rate } from "../ui/format";
import { Table } from "../ui/Table";
import { Events } from "./Events";
import { showQueued } from "./FlowFile";

interface Summary {
  uuid: string;
  filename?: string;
  size: number;
  queuedDuration: number;
  penalized: boolean;
  clusterNodeId?: string;
}

interface Drop {
  dropRequest: { id: string; finished: boolean; droppedCount: number; failureReason?: string };
}

/** Of a connection, or of all in a group. */
export async function emptyQueues(entity: Entity): Promise<void> {
  const isGroup = entity.kind === "process-groups";
  const question = isGroup ? `Empty every queue in ${nameOf(entity)}?` : "Empty this queue?";
  if (!(await confirm(question, "The FlowFiles are dropped. This cannot be undone.", "Empty"))) return;
  const path = isGroup
    ? `${pathOf(entity)}/empty-all-connections-requests`
    : `/flowfile-queues/${entity.id}/drop-requests`;
  await act(async () => {
    let { dropRequest: drop } = await call<Drop>("POST", path);
    while (!drop.finished) {
      await pause(300);
      drop = (await get<Drop>(`${path}/${drop.id}`)).dropRequest;
    }
    if (drop.failureReason) throw new Error(drop.failureReason);
    announce(`Dropped ${counted(drop.droppedCount, "FlowFile")}`);
  });
}

export function Queue({ connection: { id, component } }: { connection: Entity }) {
  const load = useLoad(id);
  const ask = () =>
    call<{ listingRequest: { flowFileSummaries: Summary[] } }>("POST", `/flowfile-queues/${id}/listing-requests`);
  // A list that moves cannot be clicked, so it follows the queue only while nothing enters.
  const answer = useAnswer(load?.rate ? load.queued > 0 : load?.queued, ask);
  const row = ({ uuid, filename, size, queuedDuration, penalized, clusterNodeId }: Summary) => [
    <Button key="open" className="link" run={() => showQueued(id, uuid, clusterNodeId).finally(answer.again)}>
      {filename ?? uuid}
    </Button>,
    bytes(size),
    `${duration(queuedDuration)}${penalized ? ", penalized" : ""}`,
  ];
  return (
    <>
      <div className="row">
        <p>
          <b>{counted(load?.queued ?? 0, "FlowFile")}</b> · {bytes(load?.queuedBytes)} · {percent(load?.fill)} full ·{" "}
          {rate(load?.rate)} in
        </p>
        <Button icon="refresh" label="Refresh" run={answer.again} />
      </div>
      <Await answer={answer}>
        {({ listingRequest: { flowFileSummaries: files } }) =>
          files.length > 0 ? (
            <Table className="listing" head={["Filename", "Size", "Queued for"]} rows={files.map(row)} />
          ) : (
            <>
              <h3>Nothing waits here. The latest from {component.source?.name || "its source"}</h3>
              <Events component={component.source?.id} />
            </>
          )
        }
      </Await>
    </>
  );
}
