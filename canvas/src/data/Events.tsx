import { useState } from "react";
import { searchEvents } from "../api/provenance";
import type { ProvenanceEvent } from "../api/types";
import { Await, useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { bytes, inWords, time } from "../ui/format";
import { Table } from "../ui/Table";
import { showEvent } from "./FlowFile";

const MOST_EVENTS = 100;

/** `colour=red` looks for an attribute, and anything else for a part of the filename. */
function termOf(words: string): Record<string, string> {
  const [, name, value] = words.match(/^(.+?)=(.*)$/) ?? [];
  if (name && value) return { [name.trim() === "uuid" ? "FlowFileUUID" : name.trim()]: value };
  return words ? { Filename: `*${words}*` } : {};
}

/** The newest provenance events, of one component or of all. */
export function Events({ component }: { component?: string }) {
  const [words, setWords] = useState("");
  const terms = { ...termOf(words.trim()), ...(component && { ProcessorID: component }) };
  const answer = useAnswer(terms, () => searchEvents(terms, MOST_EVENTS));
  const row = (event: ProvenanceEvent) => [
    <Button key="open" className="link" run={() => showEvent(event)}>
      {time(event.eventTimestamp)}
    </Button>,
    inWords(event.eventType),
    component ? <code key="uuid">{event.flowFileUuid.slice(0, 8)}</code> : event.componentName,
    bytes(event.fileSizeBytes),
  ];
  return (
    <>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          setWords(String(new FormData(event.currentTarget).get("words")));
          answer.again();
        }}
      >
        <input type="search" name="words" aria-label="Search events" placeholder="Filename, or attribute=value" />
        <Button type="submit" icon="refresh" label="Search" />
      </form>
      <Await answer={answer}>
        {(events) => (
          <Table
            className="listing"
            head={["Time", "Event", component ? "FlowFile" : "Component", "Size"]}
            rows={events.map(row)}
            empty="There are no such events."
          />
        )}
      </Await>
    </>
  );
}
