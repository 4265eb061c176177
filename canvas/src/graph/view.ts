/** The canvas's viewport, for the commands that need it. */

import { getViewportForBounds, type ReactFlowInstance, type Viewport } from "@xyflow/react";
import type { Entity, Point } from "../api/types";
import { drawnIn, flow } from "../state/flow";
import { Store, same, usePart } from "../state/store";
import type { BoxNode, WireEdge } from "./elements";
import { around, centre, overlap, type Rect, rectOf } from "./geometry";

export const ZOOM = { least: 0.02, tiny: 0.15, far: 0.42, most: 2 };

export const view = new Store<ReactFlowInstance<BoxNode, WireEdge> | null>(null);
/** The part of the canvas that is drawn in detail. Elsewhere, and from afar, a box shows only its name and state. */
export const sight = new Store<Rect | null>(null);

/** The sight is wider than the window, and moves in steps of this, so that most frames of a pan draw nothing new. */
const STEP = 400;

/** Names could not be read, and drawing them would slow a pan down. */
export const isTiny = new Store(false);

export function look({ x, y, zoom }: Viewport): void {
  if (zoom < ZOOM.tiny !== isTiny.value) isTiny.set(zoom < ZOOM.tiny);
  const start = (offset: number) => (Math.floor(-offset / zoom / STEP) - 1) * STEP;
  const length = (pixels: number) => (Math.ceil(pixels / zoom / STEP) + 3) * STEP;
  const rect =
    zoom < ZOOM.far ? null : { x: start(x), y: start(y), width: length(innerWidth), height: length(innerHeight) };
  if (!same(rect, sight.value)) sight.set(rect);
}

export const useInSight = (rect: Rect) => usePart(sight, (it) => it !== null && overlap(it, rect));

const glide = () => ({ duration: matchMedia("(prefers-reduced-motion)").matches ? 0 : 200 });

function frame(): DOMRect {
  return (document.querySelector(".stage") ?? document.body).getBoundingClientRect();
}

export function fitting(entities: Entity[]): Viewport {
  const corners = entities.flatMap((it) => {
    const { x, y, width, height } = rectOf(it);
    const aroundBends = (it.component.bends ?? []).flatMap(({ x, y }) => [
      { x: x - 100, y: y - 24 },
      { x: x + 100, y: y + 24 },
    ]);
    return it.kind === "connections"
      ? aroundBends
      : [
          { x, y },
          { x: x + width, y: y + height },
        ];
  });
  if (corners.length === 0) return { x: 0, y: 0, zoom: 1 };

  const margins = { top: "80px", bottom: "24px", x: "56px" } as const;
  return getViewportForBounds(around(corners), frame().width, frame().height, ZOOM.least, 1, margins);
}

export const fit = () => view.value?.setViewport(fitting(drawnIn(flow.value)), glide());

export const toCanvas = (point: Point): Point => view.value?.screenToFlowPosition(point) ?? point;

export const middleOfView = () => toCanvas(centre(frame()));

export function bringToMiddle(point: Point): void {
  const { width, height } = frame();
  const zoom = Math.max(view.value?.getZoom() ?? 1, 0.8);
  view.value?.setViewport({ x: width / 2 - point.x * zoom, y: height / 2 - point.y * zoom, zoom }, glide());
}

/** Pans just so far that neither the panel nor the lower edge hides a box, or a connection's tag. */
export function uncover({ id, kind }: Entity): void {
  const shown = document
    .querySelector(`:is(.tag, .react-flow__node)[data-id="${CSS.escape(id)}"]`)
    ?.getBoundingClientRect();
  if (!view.value || !shown || kind === "labels") return;
  const [across = 0, down = 0] = [shown.right - frame().right, shown.bottom - frame().bottom].map((it) =>
    Math.max(it + 24, 0),
  );
  const { x, y, zoom } = view.value.getViewport();
  if (across || down) view.value.setViewport({ x: x - across, y: y - down, zoom }, glide());
}
