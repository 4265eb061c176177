import { clientId, get } from "./client";
import type { Component, Config, End, Entity, Kind } from "./types";

export const MASK = "********";

export const WORDS: Record<Kind, string> = {
  processors: "processor",
  "process-groups": "group",
  "input-ports": "input port",
  "output-ports": "output port",
  funnels: "funnel",
  labels: "label",
  connections: "connection",
  "controller-services": "service",
};

export type Address = Pick<Entity, "kind" | "id">;

export const pathOf = ({ kind, id }: Address) => `/${kind}/${id}`;

/** Without its status, which differs in every answer. */
export const entityOf = (kind: Kind, { id, revision, component }: Entity): Entity => ({
  kind,
  id,
  revision,
  component,
});

export const fetchEntity = async (address: Address) => entityOf(address.kind, await get<Entity>(pathOf(address)));

export const revisionOf = ({ revision }: Pick<Entity, "revision">) => ({ version: revision.version, clientId });

export const configOf = (component: Partial<Component>): Config => component.config ?? component;

export const shortType = (type = "") => type.slice(type.lastIndexOf(".") + 1);

export const isPython = ({ bundle }: Pick<Component, "bundle">) => bundle?.artifact === "python-extensions";

export const isPort = ({ kind }: Address) => kind === "input-ports" || kind === "output-ports";

export function nameOf({ kind, component }: Entity): string {
  return component.name || component.selectedRelationships?.join(", ") || WORDS[kind];
}

/** The box at which a connection ends. A port of an inner group is drawn as that group. */
export function boxAt(connection: Entity, side: "source" | "destination"): string {
  const end = connection.component[side] as End;
  return end.groupId === connection.component.parentGroupId ? end.id : end.groupId;
}

export async function portsOf(group: string, kind: "input-ports" | "output-ports"): Promise<Entity[]> {
  const answer = await get<Record<string, Entity[]>>(`/process-groups/${group}/${kind}`);
  return (answer.inputPorts ?? answer.outputPorts ?? []).map((port) => entityOf(kind, port));
}

interface Scope {
  state: { key: string; value: string; clusterNodeAddress?: string }[];
}

export async function fetchState(address: Address) {
  type Stored = { stateDescription?: string; localState?: Scope; clusterState?: Scope };
  const { componentState: it } = await get<{ componentState: Stored }>(`${pathOf(address)}/state`);
  return {
    description: it.stateDescription,
    entries: [...(it.clusterState?.state ?? []), ...(it.localState?.state ?? [])],
  };
}

/** A validation error without the words that every one of them has. */
export function reason(error: string): string {
  return error.replace(/^'Component' is invalid because /, "").replace(/^'(.*?)' is invalid because /, "$1: ");
}
