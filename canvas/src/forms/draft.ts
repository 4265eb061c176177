/** What has been typed and not applied. It outlives its panel, so that a stray click loses nothing. */

import { call } from "../api/client";
import { configOf, pathOf } from "../api/entities";
import type { Component, Descriptor, Entity } from "../api/types";
import { at, merged, type Patch, type Path, patchAt, pathsOf } from "../edit/patch";
import { isActive } from "../edit/running";
import { flow } from "../state/flow";
import { edits } from "../state/live";
import { Store, same, usePart } from "../state/store";
import { useAnswer } from "../ui/answer";

interface Draft {
  /** The component as it was when each field was first typed in. */
  base: Patch;
  patch: Patch;
}

export const drafts = new Store<ReadonlyMap<string, Draft>>(new Map());

function keep(id: string, draft?: Draft): void {
  const all = new Map(drafts.value);
  if (draft && pathsOf(draft.patch).length > 0) all.set(id, draft);
  else all.delete(id);
  drafts.set(all);
}

export function setField({ id, component }: Entity, path: Path, value: unknown): void {
  const { base = {}, patch = {} } = drafts.value.get(id) ?? {};
  const before = at(patch, path) === undefined ? (at(component, path) ?? null) : at(base, path);
  const changed = merged(patch, patchAt(path, value));
  const differing = pathsOf(changed).filter((it) => !same(at(changed, it), at(component, it)));
  keep(id, {
    base: merged(base, patchAt(path, before)),
    patch: differing.reduce((all, it) => merged(all, patchAt(it, at(changed, it))), {}),
  });
}

export interface Form {
  entity: Entity;
  patch?: Patch;
  /** With the draft applied. */
  component: Component;
  set: (path: Path, value: unknown) => void;
  discard: () => void;
  /** The fields in the draft that someone else has changed meanwhile. */
  conflicts: Path[];
  /** Whether the server would refuse a change to how it works. */
  isLocked: boolean;
  trial?: Trial;
}

export interface Trial {
  problems: { property?: string; message: string }[];
  relationships: string[];
  descriptors: Record<string, Descriptor>;
}

export function useForm(entity: Entity): Form {
  const draft = usePart(drafts, (all) => all.get(entity.id));
  const services = usePart(flow, ({ items }) =>
    [...items.values()]
      .filter((it) => it.kind === "controller-services")
      .map((it) => it.component.state)
      .join(),
  );
  const isConfigurable = !!configOf(entity.component).properties;
  const isLocked = isConfigurable && isActive(entity);
  const ask = async () =>
    isConfigurable && !isLocked
      ? call<Trial>("POST", `${pathOf(entity)}/config/trial`, { component: draft?.patch ?? {} })
      : undefined;
  // An edit that is under way may start it, and then it cannot be tried.
  const isPaused = usePart(edits, (count) => count > 0);
  const trial = useAnswer([draft?.patch, entity, services], ask, { after: draft ? 250 : 0, isPaused });
  return {
    entity,
    patch: draft?.patch,
    component: merged(entity.component, draft?.patch ?? {}),
    set: (path, value) => setField(entity, path, value),
    discard: () => keep(entity.id),
    conflicts: pathsOf(draft?.patch ?? {}).filter((path) => !same(at(draft?.base, path), at(entity.component, path))),
    isLocked,
    trial: isLocked ? undefined : trial.value,
  };
}
