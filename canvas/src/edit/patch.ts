/** A patch has the shape of a component, and only the fields that are to change. */

export type Patch = Record<string, unknown>;
export type Path = readonly string[];

const isPatch = (value: unknown): value is Patch =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function at(value: unknown, path: Path): unknown {
  return path.reduce((it, key) => (isPatch(it) && Object.hasOwn(it, key) ? it[key] : undefined), value);
}

export const patchAt = (path: Path, value: unknown) => path.reduceRight((it, key) => ({ [key]: it }), value) as Patch;

export function merged<T extends object>(base: T, patch: Patch): T {
  const fields = Object.entries(patch).map(([key, value]) => {
    const former = at(base, [key]);
    return [key, isPatch(value) && isPatch(former) ? merged(former, value) : value];
  });
  return { ...base, ...Object.fromEntries(fields) };
}

/** The values that a component has for a patch's fields. */
export function valuesFor(patch: Patch, component: unknown): Patch {
  const fields = Object.entries(patch).map(([key, value]) => {
    const present = at(component, [key]);
    return [key, isPatch(value) ? valuesFor(value, present) : (present ?? null)];
  });
  return Object.fromEntries(fields);
}

export function pathsOf(patch: Patch): Path[] {
  return Object.entries(patch).flatMap(([key, it]) =>
    isPatch(it) ? pathsOf(it).map((path) => [key, ...path]) : [[key]],
  );
}
