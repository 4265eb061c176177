/** The steps that led to a FlowFile, and what each changed. */

import { useState } from "react";
import { call } from "../api/client";
import { contentPath, fetchEvent } from "../api/provenance";
import type { ProvenanceEvent } from "../api/types";
import { Await, useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { bytes, counted, inWords, time } from "../ui/format";
import { Table } from "../ui/Table";
import { Content } from "./Content";

interface LineageNode {
  id: string;
  type: string;
  millis: number;
  clusterNodeIdentifier?: string;
  flowFileUuid: string;
  parentUuids?: string[];
  childUuids?: string[];
}

const MOST_STEPS = 100;
const MOST_CHILDREN = 10;

/** The server's graph has the siblings too. This follows the FlowFile back, through the first parent of a merge. */
async function fetchSteps(uuid: string): Promise<ProvenanceEvent[]> {
  const body = { lineage: { request: { lineageRequestType: "FLOWFILE", uuid } } };
  const { lineage } = await call<{ lineage: { results: { nodes: LineageNode[] } } }>(
    "POST",
    "/provenance/lineage",
    body,
  );
  const steps: LineageNode[] = [];
  let followed = uuid;
  const events = lineage.results.nodes.filter((it) => it.type === "EVENT").sort((a, b) => a.millis - b.millis);
  for (const node of events.reverse()) {
    const isBirth = node.childUuids?.includes(followed);
    if (isBirth || node.flowFileUuid === followed || node.parentUuids?.includes(followed)) steps.unshift(node);
    if (isBirth) followed = node.parentUuids?.[0] ?? followed;
  }
  return Promise.all(
    steps
      .slice(-MOST_STEPS)
      .map((it) => fetchEvent({ eventId: Number(it.id), clusterNodeId: it.clusterNodeIdentifier })),
  );
}

function Replay({ event }: { event: ProvenanceEvent }) {
  const [isDone, setDone] = useState(false);
  async function replay() {
    await call("POST", "/provenance-events/replays", { eventId: event.eventId, clusterNodeId: event.clusterNodeId });
    setDone(true);
  }
  return (
    <Button className="link" title="Queue the FlowFile again, as it was before this step" run={replay}>
      {isDone ? "Replayed" : "Replay"}
    </Button>
  );
}

function Step({ event, follow }: { event: ProvenanceEvent; follow: (uuid: string) => void }) {
  const [side, setSide] = useState<"input" | "output">();
  const changed =
    event.attributes?.filter((it) => (it.value ?? null) !== (it.previousValue ?? null) && it.name !== "uuid") ?? [];
  const rows = changed.map(({ name, value, previousValue }) => [
    name,
    <span key="value">
      {previousValue != null && <del>{previousValue}</del>} {value != null && <ins>{value}</ins>}
    </span>,
  ]);
  const children = event.childUuids ?? [];
  const isRewritten = !event.contentEqual && event.inputContentClaimFileSizeBytes != null;
  const toggle = (wanted: typeof side, name: string) => (
    <Button className="link" aria-pressed={side === wanted} run={() => setSide(side === wanted ? undefined : wanted)}>
      {name}
    </Button>
  );
  return (
    <li>
      <div className="row">
        <b>{event.componentName}</b>
        <span className="chip">{inWords(event.eventType)}</span>
        <small>
          {[time(event.eventTimestamp), event.relationship, event.transitUri, event.details]
            .filter(Boolean)
            .join(" · ")}
        </small>
        {event.inputContentAvailable && isRewritten && toggle("input", "Content before")}
        {event.outputContentAvailable && toggle("output", isRewritten ? "Content after" : "Content")}
        {event.replayAvailable && <Replay event={event} />}
      </div>
      {isRewritten && (
        <small>
          Content: {bytes(event.inputContentClaimFileSizeBytes)} → {bytes(event.fileSizeBytes)}
        </small>
      )}
      {rows.length > 0 && <Table className="pairs" rows={rows} />}
      {children.length > 0 && (
        <small className="row wrapping">
          Made {counted(children.length, "FlowFile")}:
          {children.slice(0, MOST_CHILDREN).map((uuid) => (
            <Button key={uuid} className="link" run={() => follow(uuid)}>
              {uuid.slice(0, 8)}
            </Button>
          ))}
        </small>
      )}
      {side && (
        <Content
          key={side}
          path={contentPath(event, side)}
          filename={event.attributes?.find((it) => it.name === "filename")?.value ?? event.flowFileUuid}
        />
      )}
    </li>
  );
}

export function Lineage({ uuid }: { uuid: string }) {
  const [followed, follow] = useState(uuid);
  const answer = useAnswer(followed, () => fetchSteps(followed));
  return (
    <Await answer={answer}>
      {(steps) => (
        <>
          {followed !== uuid && (
            <p className="row">
              Following <code>{followed}</code>
              <Button className="link" run={() => follow(uuid)}>
                Back
              </Button>
            </p>
          )}
          {steps.length === 0 && <p className="nothing">No provenance is kept for this FlowFile.</p>}
          {steps.length === MOST_STEPS && <p className="nothing">These are the last {MOST_STEPS} steps.</p>}
          <ol className="lineage">
            {steps.map((event) => (
              <Step key={`${event.clusterNodeId} ${event.eventId}`} event={event} follow={follow} />
            ))}
          </ol>
        </>
      )}
    </Await>
  );
}
