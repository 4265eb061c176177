/** Making, changing and removing components, so that each can be undone. */

import { call, clientId, get } from "../api/client";
import {
  type Address,
  configOf,
  entityOf,
  fetchEntity,
  MASK,
  nameOf,
  pathOf,
  portsOf,
  revisionOf,
} from "../api/entities";
import type { Entity, Kind, Point } from "../api/types";
import { same } from "../state/store";
import type { Log } from "./history";
import { merged, type Patch, valuesFor } from "./patch";

/** By the id of an original, that of its copy. */
export type Successors = Map<string, string>;

/** The server gives what is brought back a new id. */
const restored: Successors = new Map();

function latest(id: string, successors = restored): string {
  const next = successors.get(id);
  return next ? latest(next, successors) : id;
}

const present = ({ kind, id }: Address) => fetchEntity({ kind, id: latest(id) });

function made(log: Log, entity: Entity): Entity {
  log.push(async (log) => remove(log, await present(entity)));
  return entity;
}

export async function create(log: Log, kind: Kind, group: string, component: object): Promise<Entity> {
  const body = { revision: { version: 0, clientId }, component };
  return made(log, entityOf(kind, await call("POST", `/process-groups/${latest(group)}/${kind}`, body)));
}

export async function upload(log: Log, group: string, file: Blob, name: string, { x, y }: Point): Promise<Entity> {
  const form = new FormData();
  const fields = { file, clientId, groupName: name, positionX: String(x), positionY: String(y) };
  for (const [key, value] of Object.entries(fields)) form.set(key, value);
  const path = `/process-groups/${latest(group)}/process-groups/upload`;
  return made(log, entityOf("process-groups", await call("POST", path, form)));
}

export async function update(log: Log, entity: Entity, patch: Patch): Promise<Entity> {
  const body = { revision: revisionOf(entity), component: { ...patch, id: entity.id } };
  const changed = entityOf(entity.kind, await call("PUT", pathOf(entity), body));
  log.push(async (log) => {
    const now = await present(entity);
    if (!same(valuesFor(patch, now.component), valuesFor(patch, changed.component))) {
      throw new Error(`Someone has changed ${nameOf(now)} since, so it stays as it is`);
    }
    await update(log, now, valuesFor(patch, entity.component));
  });
  return changed;
}

export async function remove(log: Log, entity: Entity): Promise<void> {
  // The page may not yet show its own last edit.
  const copy = await copier(await fetchEntity(entity));
  await call("DELETE", `${pathOf(entity)}?version=${entity.revision.version}&clientId=${clientId}`);
  log.push((log) => copy(log, restored));
}

const allPorts = async (group: string) => [
  ...(await portsOf(group, "input-ports")),
  ...(await portsOf(group, "output-ports")),
];

/** Reads all that it takes to make a component again, except sensitive values, which the server never gives out. */
export async function copier(entity: Entity) {
  const { kind, id, component } = entity;
  const definition = kind === "process-groups" && JSON.stringify(await get(`${pathOf(entity)}/download`));
  const ports = definition ? await allPorts(id) : [];
  return async (log: Log, successors: Successors, patch: Patch = {}): Promise<Entity> => {
    const fields = merged(component, patch);
    const group = component.parentGroupId;
    const copy = definition
      ? await upload(log, group, new Blob([definition]), fields.name ?? "", fields.position ?? { x: 0, y: 0 })
      : await create(log, kind, group, template(fields, successors));
    successors.set(id, copy.id);
    for (const port of definition ? await allPorts(copy.id) : []) {
      const original = ports.find((it) => it.kind === port.kind && nameOf(it) === nameOf(port));
      if (original) successors.set(original.id, port.id);
    }
    return copy;
  };
}

function template(component: Entity["component"], successors: Successors): object {
  const { source, destination, config } = component;
  const values = Object.entries(configOf(component).properties ?? {}).filter(([, value]) => value !== MASK);
  const properties = Object.fromEntries(values.map(([key, value]) => [key, value && latest(value, successors)]));
  return {
    ...component,
    id: undefined,
    source: source && { id: latest(source.id, successors) },
    destination: destination && { id: latest(destination.id, successors) },
    ...(config ? { config: { ...config, properties } } : { properties }),
  };
}
