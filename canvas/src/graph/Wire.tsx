import type { EdgeProps } from "@xyflow/react";
import { memo, type PointerEvent, useState } from "react";
import { createPortal } from "react-dom";
import type { Entity, Point } from "../api/types";
import { update } from "../edit/changes";
import { edit } from "../edit/history";
import { type Load, useLoad } from "../state/live";

import { bytes, count, percent, rate } from "../ui/format";
import type { WireEdge } from "./elements";
import { around, route } from "./geometry";
import { toCanvas, useInSight } from "./view";

/** Holds every connection's tag. React Flow's own layer looks for its element once per edge in each frame of a pan. */
export const tagLayer = document.createElement("div");

function titleOf({ component: { name, selectedRelationships, source, destination, parentGroupId } }: Entity): string {
  const from = source?.groupId !== parentGroupId && `from ${source?.name}`;
  const to = destination?.groupId !== parentGroupId && `to ${destination?.name}`;
  return name || [selectedRelationships?.join(", "), from, to].filter(Boolean).join(" ");
}

function Queue({ load }: { load: Load }) {
  return (
    <>
      <small>
        {load.queued > 0 && (
          <b>
            {count(load.queued)} · {bytes(load.queuedBytes)}
          </b>
        )}
        {load.fill >= 1 ? <span>back pressure</span> : load.rate > 0 && <span>{rate(load.rate)}</span>}
      </small>
      {load.queued > 0 && <i className="fill" style={{ width: percent(Math.min(load.fill, 1)) }} />}
    </>
  );
}

function Line({ data, selected }: EdgeProps<WireEdge> & { data: NonNullable<WireEdge["data"]> }) {
  const { entity, from, to } = data;
  const load = useLoad(entity.id);
  const [dragged, setDragged] = useState<Point[] | null>(null);
  const bends = dragged ?? data.bends;
  const { line, head, middle } = route(from, to, bends);
  const tagged = Math.max(Math.min(entity.component.labelIndex ?? 0, bends.length - 1), 0);
  const place = bends[tagged] ?? middle;
  const far = !useInSight(around([from, to, ...bends])) && !selected;

  const keep = (bends: Point[]) =>
    edit("Bend a connection", (log) => update(log, entity, { bends })).then(() => setDragged(null));
  const dragging = (index: number) => ({
    onPointerDown: (event: PointerEvent) => event.currentTarget.setPointerCapture(event.pointerId),
    onPointerMove: (event: PointerEvent) => {
      if (!selected || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
      if (!dragged && Math.hypot(event.movementX, event.movementY) < 2) return;
      setDragged(bends.toSpliced(index, 1, toCanvas({ x: event.clientX, y: event.clientY })));
    },
    onPointerUp: () => dragged && keep(dragged),
    onDoubleClick: () => bends.length > 0 && keep(bends.toSpliced(index, 1)),
  });

  const isFailure =
    entity.component.selectedRelationships?.every((name) => /fail|error/i.test(name)) &&
    entity.component.selectedRelationships.length > 0;
  const marks = [
    selected && "chosen",
    isFailure && "failure",
    load?.rate && "moving",
    load?.queued && "holding",
    load && load.fill >= 0.6 && "filling",
    load && load.fill >= 1 && "full",
  ];
  const classes = marks.filter(Boolean).join(" ");
  const title = titleOf(entity);
  const isInUse = load && (load.queued > 0 || load.rate > 0);
  const at = ({ x, y }: Point) => ({ transform: `translate(${x}px, ${y}px) translate(-50%, -50%)` });
  return (
    <g className={`wire ${classes}`}>
      {!far && <path className="reach" d={line} />}
      <path className="line" d={line} />
      <path className="head" d={head} />
      {(!far || !!load?.queued) &&
        createPortal(
          <>
            <div
              className={`tag nopan ${classes}`}
              data-id={entity.id}
              style={at(place)}
              title={title}
              {...dragging(tagged)}
            >
              {title && <span>{title}</span>}
              {isInUse && <Queue load={load} />}
            </div>
            {selected &&
              [...bends.entries()].map(
                ([index, bend]) =>
                  index !== tagged && <i key={index} className="bend nopan" style={at(bend)} {...dragging(index)} />,
              )}
          </>,
          tagLayer,
        )}
    </g>
  );
}

export const WIRES = { wire: memo(Line) };
