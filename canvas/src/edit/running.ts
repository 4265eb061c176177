/** Starting and stopping. */

import { call, get, pause } from "../api/client";
import { fetchEntity, pathOf, revisionOf } from "../api/entities";
import type { Entity, Reference, Totals } from "../api/types";

const PATIENCE = 30_000;

export function setState(entity: Entity, state: string): Promise<unknown> {
  return entity.kind === "process-groups"
    ? call("PUT", `/flow/process-groups/${entity.id}`, { id: entity.id, state })
    : call("PUT", `${pathOf(entity)}/run-status`, { revision: revisionOf(entity), state });
}

export function setServices(group: string, state: "ENABLED" | "DISABLED"): Promise<unknown> {
  return call("PUT", `/flow/process-groups/${group}/controller-services`, { id: group, state });
}

/** Waits until no processor in a group runs, or none of some. */
export async function untilStopped(group: string, ids?: string[]): Promise<void> {
  for (const began = Date.now(); Date.now() - began < PATIENCE; await pause(200)) {
    const { components } = await get<Totals>(`/flow/process-groups/${group}/totals?recursive=true`);
    const isBusy = (id: string, status: string) => status === "Stopping" && (ids?.includes(id) ?? true);
    if (!components.some((it) => isBusy(it.id, it.runStatus))) return;
  }
  throw new Error("A processor is still stopping. Wait for it, or terminate it");
}

const flatten = (users: Reference[] = []): Reference[] =>
  (users ?? []).flatMap((user) => [user, ...flatten(user.component.referencingComponents)]);

/** By service, the processors and services that ran when it was disabled from this page. */
const interrupted = new Map<string, Reference[]>();

/** Those that use a service and run. */
export function activeUsers(service: Entity): Reference[] {
  const users = flatten(service.component.referencingComponents);
  const active = users.filter((it) => ["RUNNING", "ENABLED", "ENABLING"].includes(it.component.state));
  return [...new Map(active.map((it) => [it.id, it])).values()];
}

export async function disableService(service: Entity): Promise<void> {
  const users = activeUsers(service);
  const references = `${pathOf(service)}/references`;
  interrupted.set(service.id, users);
  await call("PUT", references, { state: "STOPPED" });
  await untilStopped(
    service.component.parentGroupId,
    users.map((it) => it.id),
  );
  await call("PUT", references, { state: "DISABLED" });
  await setState(service, "DISABLED");
}

/** What had to stop for it runs again. */
export async function enableService(service: Entity): Promise<void> {
  await setState(service, "ENABLED");
  const users = interrupted.get(service.id) ?? [];
  interrupted.delete(service.id);
  for (const { id, component } of users) {
    const isService = component.referenceType === "ControllerService";
    const user = await fetchEntity({ kind: isService ? "controller-services" : "processors", id });
    await setState(user, isService ? "ENABLED" : "RUNNING");
  }
}

export const isActive = ({ component }: Entity) =>
  ["RUNNING", "RUN_ONCE", "ENABLED", "ENABLING"].includes(component.state ?? "") ||
  component.physicalState === "STOPPING";

export const start = (it: Entity) => (it.kind === "controller-services" ? enableService(it) : setState(it, "RUNNING"));
export const stop = (it: Entity) => (it.kind === "controller-services" ? disableService(it) : setState(it, "STOPPED"));
