/** The group that is on the screen. The address names it: `#GROUP`, or `#GROUP/COMPONENT`. */

import { get } from "../api/client";
import { entityOf } from "../api/entities";
import type { Entity, Kind, Totals } from "../api/types";
import { spread } from "../graph/geometry";
import { complain, panel, selection } from "./screen";
import { kept, Store } from "./store";

export interface Flow {
  id: string;
  name: string;
  /** From the root to this group. */
  trail: { id: string; name: string }[];
  contextId?: string;
  /** What is drawn, the group itself, and the services that it can use. */
  items: ReadonlyMap<string, Entity>;
  /** Of the totals from just before it was read. Any other means that it is out of date. */
  signature?: string;
}

interface Breadcrumb {
  breadcrumb: { id: string; name: string };
  parentBreadcrumb?: Breadcrumb;
}

interface Drawn {
  id: string;
  breadcrumb: Breadcrumb;
  parameterContext?: { id: string };
  flow: Record<string, Entity[]>;
}

const LISTS: Record<string, Kind> = {
  labels: "labels",
  processGroups: "process-groups",
  processors: "processors",
  inputPorts: "input-ports",
  outputPorts: "output-ports",
  funnels: "funnels",
  connections: "connections",
};

export const flow = new Store<Flow>({ id: "", name: "", trail: [], items: new Map() });

/** A component that the canvas is to bring into view. */
export const sought = new Store<string | null>(null);

const trailOf = (crumb?: Breadcrumb): Flow["trail"] =>
  crumb ? [...trailOf(crumb.parentBreadcrumb), crumb.breadcrumb] : [];

/** A component can become valid, or come to a stop, with no edit. */
export const signatureOf = ({ version, components }: Totals) => version + components.map((it) => it.runStatus).join();

let newest: Promise<void> = Promise.resolve();

/** Reads the group again. Reads take turns, so that an old answer never replaces a newer one. */
export function reload(): Promise<void> {
  newest = newest.then(read, read);
  return newest;
}

async function read(): Promise<void> {
  const group = encodeURIComponent(location.hash.slice(1).split("/")[0] || "root");
  const signature = signatureOf(await get<Totals>(`/flow/process-groups/${group}/totals`));
  const [{ processGroupFlow: drawn }, { controllerServices }, own] = await Promise.all([
    get<{ processGroupFlow: Drawn }>(`/flow/process-groups/${group}`),
    get<{ controllerServices: Entity[] }>(`/flow/process-groups/${group}/controller-services`),
    get<Entity>(`/process-groups/${group}`),
  ]);
  const entities = [
    ...spread(
      Object.entries(LISTS).flatMap(([list, kind]) => (drawn.flow[list] ?? []).map((it) => entityOf(kind, it))),
    ),
    ...controllerServices.map((it) => entityOf("controller-services", it)),
    entityOf("process-groups", own),
  ];
  const before = flow.value;
  const items = new Map(entities.map((it) => [it.id, kept(before.items.get(it.id), it)]));
  const { name } = drawn.breadcrumb.breadcrumb;
  const [trail, contextId] = [trailOf(drawn.breadcrumb), drawn.parameterContext?.id];
  flow.set({ id: drawn.id, name, trail, contextId, items, signature });
  selection.set(new Set([...selection.value].filter((id) => items.has(id) && drawn.id === before.id)));
  document.title = `${name} · Headrace`;
}

export function goTo(group: string, component?: string): void {
  history.pushState(null, "", component ? `#${group}/${component}` : `#${group}`);
  followAddress();
}

export function followAddress(): Promise<void> {
  const component = location.hash.split("/")[1];
  if (typeof panel.value === "object") panel.set(null);
  return reload().then(() => {
    if (!component || !flow.value.items.has(component)) return;
    select([component]);
    sought.set(component);
  }, complain);
}

/** One component opens its panel. A group does not, as its first click may be half of a double one. */
export function select(ids: string[]): void {
  const only = ids.length === 1 ? flow.value.items.get(ids[0] ?? "") : undefined;
  selection.set(new Set(only?.kind === "controller-services" ? [] : ids));
  if (only && only.kind !== "process-groups" && only.kind !== "funnels") panel.set({ inspect: only.id });
  else if (typeof panel.value === "object") panel.set(null);
}

export const selected = (): Entity[] => [...selection.value].flatMap((id) => flow.value.items.get(id) ?? []);

export function drawnIn({ id, items }: Flow): Entity[] {
  return [...items.values()].filter((it) => it.id !== id && it.kind !== "controller-services");
}
