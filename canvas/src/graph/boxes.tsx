import { Handle, type NodeProps, NodeResizeControl, Position } from "@xyflow/react";
import { memo, type ReactNode } from "react";
import { isPython, nameOf, reason, shortType } from "../api/entities";
import type { Component, Entity } from "../api/types";
import { update } from "../edit/changes";
import { edit } from "../edit/history";
import { drafts } from "../forms/draft";
import { type Activity, TREND, useActivity } from "../state/live";
import { usePart } from "../state/store";
import { bytes, count, percent, rate } from "../ui/format";
import { Icon } from "../ui/Icon";
import { Counts, Status, statusOf } from "../ui/Status";
import type { BoxNode } from "./elements";
import { rectOf } from "./geometry";
import { useInSight } from "./view";

type Props = NodeProps<BoxNode>;

const LONGEST_NAME = 44;
/** A label's default colour, which would vanish as a tint. */
const NIFI_YELLOW = "#fff7d7";

/** The author's colour. Nothing but a hexadecimal one gets into a style. */
const colourOf = ({ style }: Component) => style?.["background-color"]?.match(/^#([0-9a-f]{3}){1,2}$/i)?.[0];

function Box({ entity, activity, children }: { entity: Entity; activity?: Activity; children: ReactNode }) {
  const marks = [statusOf(entity, activity), activity?.bulletin && "troubled", activity?.isBottleneck && "bottleneck"];
  return (
    <div className={`box ${entity.kind} ${marks.filter(Boolean).join(" ")}`}>
      {colourOf(entity.component) && <i className="stripe" style={{ background: colourOf(entity.component) }} />}
      {children}
      {activity?.isBottleneck && <span className="flag">Bottleneck</span>}
      <Handle
        type="source"
        position={Position.Bottom}
        isConnectableEnd={false}
        isConnectableStart={entity.kind !== "output-ports"}
        title="Drag to connect"
      />
    </div>
  );
}

/** The name is cut here, as hundreds of clipped elements slow a pan down. */
function Afar({ entity, activity }: { entity: Entity; activity?: Activity }) {
  const name = nameOf(entity);

  return (
    <Box entity={entity} activity={activity}>
      <b className="afar">{name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name}</b>
    </Box>
  );
}

function Trend({ values }: { values: number[] }) {
  const most = Math.max(...values);
  const points = values.map(
    (value, index) => `${TREND - values.length + index},${(20 - (19 * value) / most).toFixed(1)}`,
  );
  return (
    <svg className="trend" viewBox={`0 0 ${TREND - 1} 20`} preserveAspectRatio="none" aria-hidden="true">
      <polygon points={`${TREND - values.length},20 ${points.join(" ")} ${TREND - 1},20`} />
      <polyline points={points.join(" ")} />
    </svg>
  );
}

function Figures({ activity, last }: { activity?: Activity; last: [string, string] }) {
  const figures = [
    ["In", rate(activity?.input)],
    ["Out", rate(activity?.output)],
    ["Data", `${bytes(activity?.bytes)}/s`],
    last,
  ];
  return (
    <>
      {activity && activity.trend.length > 1 && <Trend values={activity.trend} />}
      <dl className={activity?.trend.length || activity?.queued ? "figures" : "figures idle"}>
        {figures.map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

function Alert({ activity }: { activity?: Activity }) {
  return (
    activity?.bulletin && (
      <p className="alert" title={activity.bulletin[1]}>
        {activity.bulletin[1]}
      </p>
    )
  );
}

function Processor({ data: { entity } }: Props) {
  const [activity, far] = [useActivity(entity.id), !useInSight(rectOf(entity))];
  const hasDraft = usePart(drafts, (all) => all.has(entity.id));
  const { type, extensionMissing, validationErrors, config } = entity.component;
  const problems = statusOf(entity, activity) === "invalid" ? (validationErrors ?? []).map(reason) : [];
  if (far) return <Afar entity={entity} activity={activity} />;
  return (
    <Box entity={entity} activity={activity}>
      <header title={config?.comments || nameOf(entity)}>
        <Status status={statusOf(entity, activity)} />
        <div>
          <b>{nameOf(entity)}</b>
          <small>
            {shortType(type)}
            {isPython(entity.component) && ` · Python, ${extensionMissing ? "not loaded" : "environment ready"}`}
          </small>
        </div>
        {hasDraft && <span className="chip">Not applied</span>}
      </header>
      {problems.length > 0 ? (
        <p className="reason" title={problems.join("\n")}>
          <span>
            {problems.length > 1 && <b>1 of {problems.length} · </b>}
            {problems[0]}
          </span>
        </p>
      ) : (
        <>
          <Figures activity={activity} last={["Busy", percent(activity?.busy)]} />
          <Alert activity={activity} />
        </>
      )}
    </Box>
  );
}

function Group({ data: { entity } }: Props) {
  const [activity, far] = [useActivity(entity.id), !useInSight(rectOf(entity))];
  if (far) return <Afar entity={entity} activity={activity} />;
  return (
    <Box entity={entity} activity={activity}>
      <header title={nameOf(entity)}>
        <Icon name="group" />
        <div>
          <b>{nameOf(entity)}</b>
        </div>
      </header>
      <Counts group={entity.component} />
      <small className="comments" title={entity.component.comments}>
        {entity.component.comments}
      </small>
      <Figures activity={activity} last={["Queued", count(activity?.queued)]} />
      <Alert activity={activity} />
    </Box>
  );
}

function Port({ data: { entity } }: Props) {
  const activity = useActivity(entity.id);
  return (
    <Box entity={entity} activity={activity}>
      <Icon name={entity.kind === "input-ports" ? "input" : "output"} />
      <b title={nameOf(entity)}>{nameOf(entity)}</b>
      <Status status={statusOf(entity, activity)} />
    </Box>
  );
}

function Funnel({ data: { entity } }: Props) {
  return (
    <Box entity={entity}>
      <Icon name="funnel" />
    </Box>
  );
}

function Label({ data: { entity }, selected }: Props) {
  const { label, style } = entity.component;
  const own = colourOf(entity.component);
  const colour = own && own.toLowerCase() !== NIFI_YELLOW ? own : "#f2c94c";
  const wanted = Number.parseFloat(style?.["font-size"] ?? "") || 12;
  // Its author has sized it for another font.
  function fitText(note: HTMLElement | null) {
    for (const share of [1, 0.92, 0.84, 0.76]) {
      note?.style.setProperty("font-size", `${wanted * share}px`);
      if (!note || note.scrollHeight <= note.clientHeight) return;
    }
  }
  const background = `color-mix(in srgb, ${colour} var(--tint), transparent)`;
  return (
    <>
      <div className="note" ref={fitText} style={{ background }}>
        {label}
      </div>
      {selected && (
        <NodeResizeControl
          minWidth={48}
          minHeight={24}
          onResizeEnd={(_, { width, height }) =>
            edit("Resize a label", (log) => update(log, entity, { width, height }))
          }
        />
      )}
    </>
  );
}

export const BOXES = {
  processors: memo(Processor),
  "process-groups": memo(Group),
  "input-ports": memo(Port),
  "output-ports": memo(Port),
  funnels: memo(Funnel),
  labels: memo(Label),
};
