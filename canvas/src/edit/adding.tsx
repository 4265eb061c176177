/** Putting new things on the canvas. */

import { get } from "../api/client";
import { isPython, shortType, WORDS } from "../api/entities";
import type { DocumentedType, Entity, Kind, Point } from "../api/types";
import { freePlace, rectOf } from "../graph/geometry";
import { drawnIn, flow, select } from "../state/flow";
import { dialog } from "../state/screen";
import { Store } from "../state/store";
import { askName } from "../ui/Dialog";
import { Picker } from "../ui/Picker";
import { connect } from "./Connect";
import { create } from "./changes";
import { edit } from "./history";

/** A Python processor whose packages are being installed. The server answers once they are. */
export const arriving = new Store<(Point & { name: string }) | null>(null);

export function placeFor(kind: Kind, around: Point): Point {
  const { width, height } = rectOf({ kind, component: {} } as Entity);
  const [x = 0, y = 0] = [around.x - width / 2, around.y - height / 2].map((it) => Math.round(it / 8) * 8);
  const others = drawnIn(flow.value).filter((it) => it.kind !== "connections" && it.kind !== "labels");
  return freePlace({ x, y, width, height }, others.map(rectOf));
}

export async function add(kind: Kind, component: object, title = WORDS[kind]): Promise<Entity | undefined> {
  let made: Entity | undefined;
  await edit(`Add ${title}`, async (log) => {
    made = await create(log, kind, flow.value.id, component);
  });
  return made;
}

export function addPlain(kind: Kind, around: Point): void {
  async function put(fields: object) {
    const made = await add(kind, { ...fields, position: placeFor(kind, around) });
    if (made) select([made.id]);
  }
  if (kind === "labels") put({ label: "", width: 240, height: 80, style: { "font-size": "14px" } });
  else if (kind === "funnels") put({});
  else askName(`New ${WORDS[kind]}`, (name) => put({ name }));
}

/** Lower is better: the name itself, its start, a part of it, and then the description. */
function rank({ type, description = "", bundle }: DocumentedType, words: string): number {
  const [name, parts] = [shortType(type).toLowerCase(), words.toLowerCase().split(/\s+/)];
  const within = (text: string) => parts.every((part) => text.includes(part));
  const all = `${name} ${bundle.artifact} ${description}`.toLowerCase();
  return [name === parts.join(""), name.startsWith(parts.join("")), within(name), within(all)].indexOf(true);
}

function pickType(title: string, path: string, choose: (type: DocumentedType) => unknown): void {
  const listed = get<Record<string, DocumentedType[]>>(path).then((answer) => Object.values(answer).flat());
  async function find(words: string) {
    const ranked = (await listed).map((it) => ({ it, name: shortType(it.type), rank: rank(it, words) }));
    const found = ranked.filter(({ rank }) => rank >= 0);
    found.sort(
      (a, b) => a.rank - b.rank || Number(isPython(b.it)) - Number(isPython(a.it)) || a.name.localeCompare(b.name),
    );
    return found.map(({ it, name }) => ({
      key: `${it.type} ${it.bundle.version}`,
      name,
      badge: isPython(it) ? `Python ${it.bundle.version}` : undefined,
      detail: it.description?.split("\n\n")[0],
      choose: () => choose(it),
    }));
  }
  dialog.set(<Picker title={title} find={find} />);
}

export function addProcessor(around: Point, source?: Entity): void {
  pickType("Add a processor", "/flow/processor-types", async ({ type, bundle }) => {
    const [name, position] = [shortType(type), placeFor("processors", around)];
    if (isPython({ bundle })) arriving.set({ ...position, name });
    // NiFi's default, no pause at all, lets a new source fill its queue in an instant.
    const config = name === "GenerateFlowFile" ? { schedulingPeriod: "1 min" } : {};
    const made = await add("processors", { type, bundle, position, config }, name);
    arriving.set(null);
    if (made) select([made.id]);
    if (made && source) connect(source, made);
  });
}

export function addService(then: (service: Entity) => void, api?: string): void {
  const filter = api ? `?${new URLSearchParams({ serviceType: api })}` : "";
  pickType("Add a service", `/flow/controller-service-types${filter}`, async ({ type, bundle }) => {
    const made = await add("controller-services", { type, bundle }, shortType(type));
    if (made) then(made);
  });
}
