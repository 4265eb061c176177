import { Graph, layout } from "@dagrejs/dagre";
import { boxAt } from "../api/entities";
import type { Entity, Point } from "../api/types";
import type { Patch } from "../edit/patch";
import { centre, contains, detour, type Rect, rectOf } from "./geometry";

const TAG = { width: 200, height: 48, labelpos: "c" as const };
/** The room beside a box for a connection to itself. */
const LOOP = 240;

const area = (label: Entity) => rectOf(label).width * rectOf(label).height;

/**
 * New places from top to bottom, with room for each connection's tag.
 * A label that frames boxes goes on framing them, and the others go into a column on the left.
 */
export function layOut(entities: Entity[]): [Entity, Patch][] {
  const connections = entities.filter((it) => it.kind === "connections");
  const boxes = entities.filter((it) => it.kind !== "connections" && it.kind !== "labels");
  const ends = (it: Entity) => ({ v: boxAt(it, "source"), w: boxAt(it, "destination"), name: it.id });
  const loops = Map.groupBy(
    connections.filter((it) => ends(it).v === ends(it).w),
    (it) => ends(it).v,
  );
  const lines = connections.filter((it) => ends(it).v !== ends(it).w);

  const graph = new Graph({ multigraph: true, compound: true }).setGraph({ nodesep: 56, edgesep: 32, ranksep: 64 });
  const labels = entities.filter((it) => it.kind === "labels").toSorted((a, b) => area(a) - area(b));
  for (const box of boxes) {
    const { width, height } = rectOf(box);
    graph.setNode(box.id, { width: width + (loops.has(box.id) ? 2 * LOOP : 0), height });
    const frame = labels.find((it) => contains(rectOf(it), centre(rectOf(box))));
    if (frame) graph.setNode(frame.id, {}).setParent(box.id, frame.id);
  }
  for (const line of lines) {
    const isMain = !line.component.selectedRelationships?.some((name) => /fail|retry/i.test(name));
    graph.setEdge(ends(line), { ...TAG, weight: isMain ? 4 : 1 });
  }
  layout(graph);

  const patches: [Entity, Patch][] = [];
  for (const box of boxes) {
    const [{ width, height }, middle] = [rectOf(box), graph.node(box.id) as Point];
    const position = { x: Math.round(middle.x - width / 2), y: Math.round(middle.y - height / 2) };
    const rect = { ...position, width, height };
    patches.push([box, { position }]);
    for (const [nth, loop] of (loops.get(box.id) ?? []).entries()) {
      patches.push([loop, { bends: detour(rect, rect, nth), labelIndex: 0 }]);
    }
  }
  for (const line of lines) {
    const { points, y } = graph.edge(ends(line)) as Point & { points: Point[] };
    const bends = points.slice(1, -1);
    const labelIndex = Math.max(
      bends.findIndex((bend) => bend.y === y),
      0,
    );
    patches.push([line, { bends, labelIndex }]);
  }
  let y = 0;
  for (const label of labels.filter((it) => graph.hasNode(it.id))) {
    const { x, y, width, height } = graph.node(label.id) as Rect;
    patches.push([label, { position: { x: x - width / 2, y: y - height / 2 }, width, height }]);
  }
  for (const label of labels.filter((it) => !graph.hasNode(it.id))) {
    const { width, height } = rectOf(label);
    patches.push([label, { position: { x: -width - 64, y } }]);
    y += height + 24;
  }
  return patches;
}
