/** React Flow's nodes and edges. One that has not changed stays the same object, and is not drawn again. */

import { type Edge, type Node, Position } from "@xyflow/react";
import { boxAt, nameOf, WORDS } from "../api/entities";
import type { Entity, Point } from "../api/types";
import { shifted } from "../edit/selection";
import { detour, type Rect, rectOf } from "./geometry";

export type BoxNode = Node<{ entity: Entity }>;
export type WireEdge = Edge<{ entity: Entity; from: Rect; to: Rect; bends: Point[] }>;

const cache = new WeakMap<Entity, { key: string; element: unknown }>();

function cached<T>(entity: Entity, inputs: unknown[], make: () => T): T {
  const key = JSON.stringify(inputs);
  if (cache.get(entity)?.key !== key) cache.set(entity, { key, element: make() });
  return cache.get(entity)?.element as T;
}

function node(entity: Entity, { x, y, width, height }: Rect, selected: boolean): BoxNode {
  const isLabel = entity.kind === "labels";
  return {
    id: entity.id,
    type: entity.kind,
    data: { entity },
    position: { x, y },
    width,
    height,
    // With these, the first frame needs no measuring.
    measured: { width, height },
    handles: [{ type: "source", position: Position.Bottom, x: width / 2, y: height }],
    selected,
    // A drag on a label pans the canvas, until the label is chosen.
    draggable: !isLabel || selected,
    zIndex: isLabel ? -1 : 2,
    ariaLabel: `${WORDS[entity.kind]} ${nameOf(entity)}`,
  };
}

/** `moved` has what is being dragged or resized. */
export function elements(
  entities: Entity[],
  selection: ReadonlySet<string>,
  moved: ReadonlyMap<string, Partial<Rect>>,
) {
  const [nodes, edges]: [BoxNode[], WireEdge[]] = [[], []];
  const boxes = new Map<string, { stored: Rect; shown: Rect }>();
  for (const entity of entities.filter((it) => it.kind !== "connections")) {
    const [stored, selected] = [rectOf(entity), selection.has(entity.id)];
    const shown = { ...stored, ...moved.get(entity.id) };
    boxes.set(entity.id, { stored, shown });
    nodes.push(cached(entity, [shown, selected], () => node(entity, shown, selected)));
  }
  const straight = new Map<string, number>();
  for (const entity of entities.filter((it) => it.kind === "connections")) {
    const [source, target] = [boxAt(entity, "source"), boxAt(entity, "destination")];
    const [from, to, selected] = [boxes.get(source), boxes.get(target), selection.has(entity.id)];
    if (!from || !to) continue;
    let bends = entity.component.bends ?? [];
    if (bends.length === 0) {
      const pair = [source, target].sort().join();
      const nth = straight.get(pair) ?? 0;
      straight.set(pair, nth + 1);
      bends = detour(from.shown, to.shown, nth);
    } else if (moved.has(source) && moved.has(target)) {
      bends = bends.map((bend) => shifted(bend, { x: from.shown.x - from.stored.x, y: from.shown.y - from.stored.y }));
    }
    const data = { entity, from: from.shown, to: to.shown, bends };
    const { source: start, destination: end } = entity.component;
    const ariaLabel = `connection from ${start?.name || "funnel"} to ${end?.name || "funnel"}`;
    const make = () => ({ id: entity.id, type: "wire", source, target, selected, data, ariaLabel });
    edges.push(cached(entity, [data.from, data.to, bends, selected], make));
  }
  return { nodes, edges };
}
