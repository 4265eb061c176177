import { useState } from "react";
import { nameOf, portsOf } from "../api/entities";
import type { Entity } from "../api/types";
import { Checks } from "../forms/controls";
import { drawnIn, flow } from "../state/flow";
import { closeDialog, complain, dialog } from "../state/screen";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { create } from "./changes";
import { edit } from "./history";

function make(source: Entity, destination: Entity, selectedRelationships: string[]): Promise<boolean> {
  const component = { source: { id: source.id }, destination: { id: destination.id }, selectedRelationships };
  return edit(`Connect ${nameOf(source)}`, (log) => create(log, "connections", flow.value.id, component));
}

const takesInput = ({ kind, component }: Entity) =>
  !["connections", "labels", "input-ports"].includes(kind) && component.inputRequirement !== "INPUT_FORBIDDEN";

const relationshipsOf = ({ component }: Entity) => component.relationships?.map((it) => it.name) ?? [];

/** It asks only when there is a choice. */
export function connect(source: Entity, target?: Entity): void {
  const isPlain = source.kind !== "process-groups" && target?.kind !== "process-groups";
  if (target && !takesInput(target)) complain(`${nameOf(target)} takes no input`);
  else if (target && isPlain && relationshipsOf(source).length < 2) make(source, target, relationshipsOf(source));
  else dialog.set(<Connect source={source} target={target} />);
}

function Choice(props: { label: string; among: Entity[]; chosen?: Entity; choose: (id: string) => void }) {
  return (
    <label className="field">
      <span>{props.label}</span>
      <select value={props.chosen?.id ?? ""} onChange={(event) => props.choose(event.target.value)}>
        {props.among.length === 0 && <option value="">There is none</option>}
        {props.among.map((it) => (
          <option key={it.id} value={it.id}>
            {nameOf(it)}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A box itself, or one of a group's ports. */
function useEnd(box: Entity | undefined, kind: "input-ports" | "output-ports", label: string) {
  const isGroup = box?.kind === "process-groups";
  const { value = [] } = useAnswer(box?.id, async () => (isGroup ? portsOf(box.id, kind) : []));
  const [id, choose] = useState("");
  const ports = value.filter((it) => it.component.parentGroupId === box?.id);
  const port = ports.find((it) => it.id === id) ?? ports[0];
  return {
    end: isGroup ? port : box,
    field: isGroup && <Choice label={label} among={ports} chosen={port} choose={choose} />,
  };
}

function Connect({ source, target }: { source: Entity; target?: Entity }) {
  const drawn = drawnIn(flow.value);
  const targets = drawn.filter(takesInput).toSorted((a, b) => nameOf(a).localeCompare(nameOf(b)));
  const [targetId, setTargetId] = useState((target ?? source).id);
  const box = targets.find((it) => it.id === targetId) ?? targets[0];
  const [from, to] = [useEnd(source, "output-ports", "From its port"), useEnd(box, "input-ports", "To its port")];
  const [chosen, setChosen] = useState(() => {
    const taken = drawn.flatMap(({ component: it }) => (it.source?.id === source.id && it.selectedRelationships) || []);
    const free = relationshipsOf(source).filter(
      (name) => ![...taken, ...(source.component.config?.autoTerminatedRelationships ?? [])].includes(name),
    );
    return free.includes("success") ? ["success"] : free.slice(0, 1);
  });
  const isComplete = from.end && to.end && (source.kind !== "processors" || chosen.length > 0);
  async function submit() {
    if (from.end && to.end && (await make(from.end, to.end, chosen))) closeDialog();
  }
  return (
    <Dialog title={`Connect ${nameOf(source)}`}>
      <form action={submit}>
        {from.field}
        <Choice label="To" among={targets} chosen={box} choose={setTargetId} />
        {to.field}
        {source.kind === "processors" && (
          <Checks label="Relationships" among={relationshipsOf(source)} value={chosen} set={setChosen} />
        )}
        <footer>
          <Button type="submit" className="primary" disabled={!isComplete}>
            Connect
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
