/** Edits of several components at once. */

import { boxAt, configOf, fetchState, isPython, MASK, nameOf } from "../api/entities";
import type { Entity, Point } from "../api/types";
import { layOut } from "../graph/layout";
import { drawnIn, flow, select } from "../state/flow";
import { activities, loads } from "../state/live";
import { complain } from "../state/screen";
import { confirm } from "../ui/Dialog";
import { counted } from "../ui/format";
import { copier, remove, type Successors, update } from "./changes";
import { edit } from "./history";
import { isActive } from "./running";

const COPY_OFFSET = { x: 48, y: 160 };

export const shifted = ({ x, y }: Point, by: Point): Point => ({ x: x + by.x, y: y + by.y });

const titleOf = ([first, ...rest]: Entity[]) =>
  first && rest.length === 0 ? nameOf(first) : `${rest.length + 1} components`;

const endsOf = (connection: Entity) => [boxAt(connection, "source"), boxAt(connection, "destination")];

/** The boxes among some components, and the connections with some or with both of their ends at those. */
function withConnections(entities: Entity[], ends: "some" | "every"): [Entity[], Entity[]] {
  const ids = new Set(entities.map((it) => it.id));
  const connections = drawnIn(flow.value).filter((it) => it.kind === "connections");
  return [
    entities.filter((it) => it.kind !== "connections"),
    connections.filter((it) => endsOf(it)[ends]((id) => ids.has(id)) || (ends === "some" && ids.has(it.id))),
  ];
}

/** Why the server would refuse half way. */
function obstacle(boxes: Entity[], connections: Entity[]): string | undefined {
  const ends = connections.flatMap(endsOf).flatMap((id) => flow.value.items.get(id) ?? []);
  const running = [...boxes, ...ends].find((it) => it.kind === "processors" && isActive(it));
  const busy = running ?? boxes.find((it) => it.component.runningCount);
  if (busy) return `Stop ${nameOf(busy)} first`;
  const full = [...connections, ...boxes].find((it) => (loads.value.get(it.id) ?? activities.value.get(it.id))?.queued);
  return full && `FlowFiles are queued at ${nameOf(full)}. Empty the queue first`;
}

/** Whether it has something that an undo could not bring back. */
async function losesMore(entity: Entity): Promise<boolean> {
  const { kind, component } = entity;
  if (kind === "process-groups" || Object.values(configOf(component).properties ?? {}).includes(MASK)) return true;
  return (component.persistsState || isPython(component)) && (await fetchState(entity)).entries.length > 0;
}

export async function deleteAll(entities: Entity[]): Promise<void> {
  const [boxes, connections] = withConnections(entities, "some");
  const refusal = obstacle(boxes, connections);
  if (refusal) return complain(refusal);

  const title = `Delete ${titleOf(entities)}`;
  const warning = "Undo brings back the configuration, but neither state nor sensitive values.";
  if ((await Promise.all(boxes.map(losesMore))).includes(true) && !(await confirm(`${title}?`, warning, "Delete")))
    return;
  await edit(title, async (log) => {
    for (const entity of [...connections, ...boxes]) await remove(log, entity);
  });
}

export async function duplicate(entities: Entity[]): Promise<void> {
  const successors: Successors = new Map();
  const originals = withConnections(entities, "every").flat();
  await edit(`Duplicate ${titleOf(entities)}`, async (log) => {
    for (const original of originals) {
      const { position, bends, name } = original.component;
      const copy = await copier(original);
      await copy(log, successors, {
        position: position && shifted(position, COPY_OFFSET),
        bends: bends?.map((bend) => shifted(bend, COPY_OFFSET)),
        name: name && original.kind !== "connections" ? `${name} copy` : name,
      });
    }
  });
  select(originals.flatMap((it) => successors.get(it.id) ?? []));
}

/** Bends move along when both of a connection's ends do. */
export function moveAll(places: ReadonlyMap<string, Point>): Promise<boolean> {
  const entities = [...places.keys()].flatMap((id) => flow.value.items.get(id) ?? []);
  const [boxes, connections] = withConnections(entities, "every");
  return edit(`Move ${titleOf(boxes)}`, async (log) => {
    let by = { x: 0, y: 0 };
    for (const box of boxes) {
      const [from = by, to = by] = [box.component.position, places.get(box.id)];
      by = { x: to.x - from.x, y: to.y - from.y };
      await update(log, box, { position: { x: to.x, y: to.y } });
    }
    for (const connection of connections.filter((it) => it.component.bends?.length)) {
      await update(log, connection, { bends: connection.component.bends?.map((bend) => shifted(bend, by)) });
    }
  });
}

export function arrange(): Promise<boolean> {
  const patches = layOut(drawnIn(flow.value));
  return edit(`Lay out ${counted(patches.length, "component")}`, async (log) => {
    for (const [entity, patch] of patches) await update(log, entity, patch);
  });
}
