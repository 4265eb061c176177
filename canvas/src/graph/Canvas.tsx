import {
  Background,
  ConnectionLineType,
  ConnectionMode,
  Controls,
  type EdgeChange,
  MiniMap,
  type NodeChange,
  type OnConnectEnd,
  ReactFlow,
  type Viewport,
  ViewportPortal,
} from "@xyflow/react";
import { type MouseEvent, useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Point } from "../api/types";
import { addProcessor, arriving } from "../edit/adding";
import { connect } from "../edit/Connect";
import { moveAll } from "../edit/selection";
import { drawnIn, flow, goTo, select, sought } from "../state/flow";
import { dialog, panel, selection } from "../state/screen";
import { usePart, useWhole } from "../state/store";
import { Menu } from "../ui/Menu";
import { statusOf } from "../ui/Status";
import { BOXES } from "./boxes";
import { type BoxNode, elements, type WireEdge } from "./elements";
import { centre, type Rect, rectOf } from "./geometry";
import { bringToMiddle, fitting, isTiny, look, sight, toCanvas, uncover, view, ZOOM } from "./view";
import { tagLayer, WIRES } from "./Wire";

const GRID: [number, number] = [8, 8];
const MULTIPLE = ["Shift", "Control", "Meta"];
/** Moves by the arrow keys that follow each other this quickly are one edit. */
const SETTLING = 250;
const viewports = new Map<string, Viewport>();

function choose(changes: (NodeChange | EdgeChange)[]): void {
  const ids = new Set(selection.value);
  const choices = changes.filter((change) => change.type === "select");
  for (const { id, selected } of choices) ids[selected ? "add" : "delete"](id);
  if (choices.length > 0) select([...ids]);
}

/** A line that is dropped on a box connects to it, and one that is dropped on nothing leads to a new processor. */
const endConnection: OnConnectEnd = (event, { fromNode }) => {
  const { clientX: x, clientY: y } = "changedTouches" in event ? (event.changedTouches[0] as Touch) : event;
  const id = document.elementFromPoint(x, y)?.closest<HTMLElement>(".react-flow__node")?.dataset.id;
  const [source, target] = [fromNode?.id, id].map((id) => flow.value.items.get(id ?? ""));
  if (!source) return;
  if (target && target.kind !== "labels") connect(source, target === source ? undefined : target);
  else addProcessor(toCanvas({ x, y }), source);
};

function openMenu(event: MouseEvent | globalThis.MouseEvent, element?: { id: string }): void {
  event.preventDefault();
  if (!element || !selection.value.has(element.id)) selection.set(new Set(element ? [element.id] : []));
  dialog.set(<Menu at={{ x: event.clientX, y: event.clientY }} />);
}

function open(_: MouseEvent, { id, type }: BoxNode): void {
  if (type === "process-groups") goTo(id);
}

const miniClass = ({ data: { entity } }: BoxNode) => `${entity.kind} ${statusOf(entity)}`;
const holdTags = (element: HTMLElement | null) => element?.append(tagLayer);
const keepView = (instance: typeof view.value) => view.set(instance);

const follow = (_: unknown, viewport: Viewport) => look(viewport);

/** Keeps what has been sought or opened in sight. */
function useAttention(): void {
  const [wanted, opened, instance] = [useWhole(sought), useWhole(panel), useWhole(view)];
  useEffect(() => {
    const entity = flow.value.items.get(wanted ?? "");
    if (!entity || !instance) return;
    const box = flow.value.items.get(instance.getEdge(entity.id)?.target ?? entity.id);
    if (box?.component.position) bringToMiddle(centre(rectOf(box)));
    const timer = setTimeout(() => sought.set(null));
    return () => clearTimeout(timer);
  }, [wanted, instance]);
  useEffect(() => {
    const entity = opened && typeof opened === "object" && flow.value.items.get(opened.inspect);
    if (entity && selection.value.has(entity.id) && !sought.value) uncover(entity);
  }, [opened]);
}

/** One group's. */
export function Canvas() {
  const [shown, chosen, coming] = [useWhole(flow), useWhole(selection), useWhole(arriving)];
  const [moved, setMoved] = useState<ReadonlyMap<string, Partial<Rect>>>(new Map());
  const [start, setStart] = useState<Viewport>();
  const settling = useRef({ timer: 0, places: new Map<string, Point>() });
  const { nodes, edges } = useMemo(() => elements(drawnIn(shown), chosen, moved), [shown, chosen, moved]);
  const far = usePart(sight, (it) => it === null);
  const tiny = useWhole(isTiny);
  useAttention();
  useLayoutEffect(() => {
    const viewport = viewports.get(flow.value.id) ?? fitting(drawnIn(flow.value));
    look(viewport);
    setStart(viewport);
    return () => view.set(null);
  }, []);

  const changeNodes = useCallback((changes: NodeChange[]) => {
    choose(changes);
    const pending = settling.current;
    for (const change of changes) {
      if (change.type === "dimensions" && change.resizing !== undefined) {
        const { id, dimensions, resizing } = change;
        setMoved(new Map(resizing && dimensions ? [[id, dimensions]] : []));
      }
      if (change.type !== "position" || !change.position) continue;
      pending.places.set(change.id, change.position);
      setMoved(new Map(pending.places));
      clearTimeout(pending.timer);
      if (change.dragging) continue;
      pending.timer = window.setTimeout(async () => {
        const places = pending.places;
        pending.places = new Map();
        await moveAll(places);
        setMoved(new Map(pending.places));
      }, SETTLING);
    }
  }, []);
  const remember = useCallback((_: unknown, viewport: Viewport) => viewports.set(shown.id, viewport), [shown.id]);

  if (!start) return null;
  return (
    <ReactFlow<BoxNode, WireEdge>
      className={tiny ? "far tiny" : far ? "far" : undefined}
      nodes={nodes}
      edges={edges}
      nodeTypes={BOXES}
      edgeTypes={WIRES}
      defaultViewport={start}
      minZoom={ZOOM.least}
      maxZoom={ZOOM.most}
      onInit={keepView}
      onMove={follow}
      onMoveEnd={remember}
      onNodesChange={changeNodes}
      onEdgesChange={choose}
      onNodeDoubleClick={open}
      onNodeContextMenu={openMenu}
      onEdgeContextMenu={openMenu}
      onPaneContextMenu={openMenu}
      onConnectEnd={endConnection}
      connectionMode={ConnectionMode.Loose}
      connectionLineType={ConnectionLineType.Straight}
      connectOnClick={false}
      selectNodesOnDrag={false}
      elevateNodesOnSelect={false}
      zoomOnDoubleClick={false}
      deleteKeyCode={null}
      multiSelectionKeyCode={MULTIPLE}
      snapToGrid
      snapGrid={GRID}
    >
      {!far && <Background gap={24} size={1.5} />}
      <Controls showInteractive={false} showFitView={false} />
      {nodes.length > 12 && <MiniMap<BoxNode> pannable zoomable nodeClassName={miniClass} ariaLabel="Overview" />}
      <ViewportPortal>
        <div ref={holdTags} />
        {coming && (
          <div className="box arriving" role="status" style={{ transform: `translate(${coming.x}px, ${coming.y}px)` }}>
            <b>{coming.name}</b>
            <small>Preparing its Python environment…</small>
          </div>
        )}
      </ViewportPortal>
      {nodes.length === 0 && !coming && (
        <p className="hint">
          <b>This group is empty</b>
          <span>
            Press <kbd>A</kbd> to add a processor, or drop a flow definition here.
          </span>
        </p>
      )}
    </ReactFlow>
  );
}
