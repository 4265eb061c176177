/** Boxes have the sizes that NiFi gives them, so that a flow looks as its author arranged it. */

import type { Entity, Point } from "../api/types";

export interface Rect extends Point {
  width: number;
  height: number;
}

const SIZES: Partial<Record<Entity["kind"], [number, number]>> = {
  processors: [352, 128],
  "process-groups": [384, 176],
  "input-ports": [240, 48],
  "output-ports": [240, 48],
  funnels: [48, 48],
};
const CORNER = 28;
const GAP = 3;

export function rectOf({ kind, component }: Entity): Rect {
  const [width, height] = SIZES[kind] ?? [component.width || 150, component.height || 150];
  return { x: component.position?.x ?? 0, y: component.position?.y ?? 0, width, height };
}

export const centre = ({ x, y, width, height }: Rect): Point => ({ x: x + width / 2, y: y + height / 2 });

export const contains = ({ x, y, width, height }: Rect, point: Point) =>
  x <= point.x && point.x <= x + width && y <= point.y && point.y <= y + height;

export function around(points: Point[]): Rect {
  const [xs, ys] = [points.map((it) => it.x), points.map((it) => it.y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

export const overlap = (a: Rect, b: Rect) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

const between = (a: Point, b: Point, share: number): Point => ({
  x: a.x + (b.x - a.x) * share,
  y: a.y + (b.y - a.y) * share,
});

const distance = (a: Point, b: Point) => Math.hypot(b.x - a.x, b.y - a.y) || 1;

/** Where a line from a box's centre leaves the box. */
function exit(rect: Rect, towards: Point): Point {
  const from = centre(rect);
  const [across, down] = [Math.abs(towards.x - from.x), Math.abs(towards.y - from.y)];
  return between(from, towards, Math.min((rect.width / 2 + GAP) / across, (rect.height / 2 + GAP) / down, 1));
}

/** For a connection that has no bends, and would be hidden: a loop, or the nth between the same two boxes. */
export function detour(from: Rect, to: Rect, nth: number): Point[] {
  const [a, b] = [centre(from), centre(to)];
  if (a.x === b.x && a.y === b.y)
    return [-25, 25].map((dy) => ({ x: a.x + from.width / 2 + 125, y: a.y + dy + nth * 75 }));
  if (nth === 0) return [];
  const [middle, side] = [between(a, b, 0.5), Math.ceil(nth / 2) * (nth % 2 ? 1 : -1)];
  const isUpright = Math.abs(a.y - b.y) * 2 > Math.abs(a.x - b.x);
  return [isUpright ? { x: middle.x + side * 220, y: middle.y } : { x: middle.x, y: middle.y + side * 70 }];
}

const pair = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** A connection's line and arrowhead as SVG paths, and the middle of a straight one. */
export function route(from: Rect, to: Rect, bends: Point[]): { line: string; head: string; middle: Point } {
  const start = exit(from, bends[0] ?? centre(to));
  const end = exit(to, bends.at(-1) ?? centre(from));
  const curves = bends.map((bend, index) => {
    const near = (other: Point) => pair(between(bend, other, Math.min(CORNER / distance(bend, other), 0.5)));
    return `L${near(bends[index - 1] ?? start)}Q${pair(bend)} ${near(bends[index + 1] ?? end)}`;
  });
  const last = bends.at(-1) ?? start;
  const base = between(end, last, 12 / distance(end, last));
  const wing = (side: number) => pair({ x: base.x + side * (end.y - base.y), y: base.y - side * (end.x - base.x) });
  return {
    line: `M${pair(start)}${curves.join("")}L${pair(base)}`,
    head: `M${pair(end)}L${wing(0.45)}L${wing(-0.45)}z`,
    middle: between(start, end, 0.5),
  };
}

/** Boxes at the very same place, as a remote group's ports are, or those that a script has made, are shown apart. */
export function spread(entities: Entity[]): Entity[] {
  const boxes = entities.filter((it) => SIZES[it.kind]);
  const taken = boxes.map(rectOf);
  const last = new Map<string, Point>();
  return entities.map((entity) => {
    if (!SIZES[entity.kind]) return entity;
    const rect = rectOf(entity);
    const before = last.get(pair(rect));
    const position = before ? freePlace({ ...rect, ...before }, taken) : { x: rect.x, y: rect.y };
    last.set(pair(rect), position);
    if (before) taken.push({ ...rect, ...position });
    return { ...entity, component: { ...entity.component, position } };
  });
}

/** The nearest place below or at `wanted` where a box covers no other. */
export function freePlace(wanted: Rect, others: Rect[]): Point {
  const covered = others.find((it) => overlap(it, wanted));
  return covered ? freePlace({ ...wanted, y: covered.y + covered.height + 112 }, others) : { x: wanted.x, y: wanted.y };
}
