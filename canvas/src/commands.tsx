/** Every command, once. The toolbars, the menu, the keys and the help are made from these lists. */

import { call } from "./api/client";
import { isPort, nameOf, pathOf } from "./api/entities";
import type { Entity, Kind, Point } from "./api/types";
import { emptyQueues } from "./data/Queue";
import { addPlain, addProcessor } from "./edit/adding";
import { connect } from "./edit/Connect";
import { Download } from "./edit/Download";
import { act, redo, undo } from "./edit/history";
import { chooseFile } from "./edit/Import";
import { isActive, setServices, setState, start, stop } from "./edit/running";
import { arrange, deleteAll, duplicate } from "./edit/selection";
import { centre, rectOf } from "./graph/geometry";
import { fit, middleOfView } from "./graph/view";
import { openSearch } from "./search";
import { drawnIn, flow, goTo, select, selected } from "./state/flow";
import { complain, dialog, panel } from "./state/screen";
import { Button } from "./ui/Button";
import { Dialog } from "./ui/Dialog";
import type { IconName } from "./ui/Icon";
import { Table } from "./ui/Table";

export interface Command {
  name: string;
  icon: IconName;
  /** As `keyOf` writes them. */
  keys?: string[];
  /** `place` is where on the canvas something new goes. */
  run: (entities: Entity[], place: Point) => unknown;
  /** The components that it is for. */
  fits?: (entity: Entity) => unknown;
  isForOne?: boolean;
  /** Its button has room for its name. */
  isMain?: boolean;
}

const isGroup = (it: Entity) => it.kind === "process-groups";
const isService = (it: Entity) => it.kind === "controller-services";
const isInside = (it: Entity) => it.id !== flow.value.id;
const isIn = (it: Entity, state: string) => (it.kind === "processors" || isPort(it)) && it.component.state === state;
const isReady = (it: Entity) => isIn(it, "STOPPED") && !isActive(it) && !it.component.validationErrors;

const each = (work: (entity: Entity) => Promise<unknown>) => (entities: Entity[]) =>
  act(async () => {
    for (const entity of entities) await work(entity);
  });

const one = (work: (entity: Entity) => unknown) => ({
  isForOne: true,
  run: ([entity]: Entity[]) => entity && work(entity),
});

const adding = (name: string, icon: IconName, kind: Kind, keys?: string[]): Command => ({
  name,
  icon,
  keys,
  run: (_, place) => addPlain(kind, place),
});

export const ADDING: Command[] = [
  { name: "Add a processor", icon: "processor", keys: ["A"], isMain: true, run: (_, place) => addProcessor(place) },
  adding("Add a group", "group", "process-groups", ["G"]),
  adding("Add an input port", "input", "input-ports"),
  adding("Add an output port", "output", "output-ports"),
  adding("Add a funnel", "funnel", "funnels"),
  adding("Add a label", "label", "labels", ["N"]),
  { name: "Import a flow", icon: "upload", keys: ["I"], run: (_, place) => chooseFile(place) },
];

const OPERATING: Command[] = [
  {
    name: "Open",
    icon: "group",
    keys: ["O"],
    isMain: true,
    fits: (it) => isGroup(it) && isInside(it),
    ...one((it) => goTo(it.id)),
  },
  {
    name: "Start",
    icon: "start",
    keys: ["S"],
    isMain: true,
    fits: (it) => isGroup(it) || isReady(it),
    run: each(start),
  },
  {
    name: "Start with services",
    icon: "service",
    keys: ["Shift+S"],
    fits: isGroup,
    run: each((it) => setServices(it.id, "ENABLED").then(() => start(it))),
  },
  {
    name: "Stop",
    icon: "stop",
    keys: ["X"],
    isMain: true,
    fits: (it) => isGroup(it) || isIn(it, "RUNNING") || isIn(it, "RUN_ONCE"),
    run: each(stop),
  },
  {
    name: "Run once",
    icon: "once",
    keys: ["R"],
    isMain: true,
    fits: (it) => it.kind === "processors" && isReady(it),
    run: each((it) => setState(it, "RUN_ONCE")),
  },
  {
    name: "Terminate",
    icon: "close",
    isMain: true,
    fits: (it) => it.component.physicalState === "STOPPING",
    run: each((it) => call("DELETE", `${pathOf(it)}/threads`)),
  },
  {
    name: "Enable",
    icon: "service",
    isMain: true,
    fits: (it) => (isService(it) ? !isActive(it) && !it.component.validationErrors : isIn(it, "DISABLED")),
    run: each((it) => (isService(it) ? start(it) : setState(it, "STOPPED"))),
  },
  { name: "Disable the service", icon: "disabled", fits: (it) => isService(it) && isActive(it), run: each(stop) },
  {
    name: "Disable",
    icon: "disabled",
    fits: (it) => isIn(it, "STOPPED") && !isActive(it),
    run: each((it) => setState(it, "DISABLED")),
  },
  {
    name: "Connect to…",
    icon: "connect",
    keys: ["C"],
    fits: (it) => isInside(it) && it.component.position && !["labels", "output-ports"].includes(it.kind),
    ...one((it) => connect(it)),
  },
  {
    name: "Configure",
    icon: "settings",
    keys: ["E"],
    fits: (it) => it.kind !== "funnels",
    ...one((it) => panel.set({ inspect: it.id })),
  },
  {
    name: "Download",
    icon: "download",
    keys: ["D"],
    fits: isGroup,
    ...one((it) => dialog.set(<Download group={it} />)),
  },
  {
    name: "Empty the queue",
    icon: "empty",
    isMain: true,
    fits: (it) => it.kind === "connections",
    ...one(emptyQueues),
  },
  { name: "Empty all queues", icon: "empty", fits: isGroup, ...one(emptyQueues) },
  {
    name: "Duplicate",
    icon: "copy",
    keys: ["Ctrl+D"],
    fits: (it) => isInside(it) && it.kind !== "connections",
    run: duplicate,
  },
  { name: "Delete", icon: "delete", keys: ["Delete", "Backspace"], fits: isInside, run: deleteAll },
];

function goUp(): void {
  const outer = flow.value.trail.at(-2);
  if (outer) goTo(outer.id);
}

function switchTheme(): void {
  const root = document.documentElement;
  const isDark = root.style.colorScheme
    ? root.style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.style.colorScheme = isDark ? "light" : "dark";
  localStorage.setItem("headrace.theme", root.style.colorScheme);
}

export const GENERAL = {
  undo: { name: "Undo", icon: "undo", keys: ["Ctrl+Z"], run: undo },
  redo: { name: "Redo", icon: "redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], run: redo },
  arrange: { name: "Lay out automatically", icon: "layout", keys: ["Shift+L"], run: () => arrange().then(fit) },
  fit: { name: "Fit to the window", icon: "fit", keys: ["F"], run: fit },
  up: { name: "Leave the group", icon: "up", keys: ["U"], run: goUp },
  all: { name: "Select all", icon: "fit", keys: ["Ctrl+A"], run: () => select(drawnIn(flow.value).map((it) => it.id)) },
  close: {
    name: "Close the panel",
    icon: "close",
    keys: ["Escape"],
    run: () => {
      select([]);
      panel.set(null);
    },
  },
  search: { name: "Search", icon: "search", keys: ["/", "Ctrl+K"], run: openSearch },
  theme: { name: "Switch the theme", icon: "theme", keys: ["T"], run: switchTheme },
  help: { name: "Keys", icon: "help", keys: ["?"], run: () => dialog.set(<Help />) },
} satisfies Record<string, Command>;

const all = (): Command[] => [...ADDING, ...OPERATING, ...Object.values(GENERAL)];

/** The selection, or else the group on the screen. */
export function subjects(): Entity[] {
  const group = flow.value.items.get(flow.value.id);
  return selected().length > 0 || !group ? selected() : [group];
}

const suits = ({ fits, isForOne }: Command, entities: Entity[]) =>
  !fits || (entities.some(fits) && (!isForOne || entities.length === 1));

export const available = (entities: Entity[]) => OPERATING.filter((command) => suits(command, entities));

/** Below the selected box, so that a chain grows downwards. */
function nextPlace(): Point {
  const [box] = selected().filter((it) => it.kind !== "connections" && it.kind !== "labels");
  return box ? centre(rectOf(box)) : middleOfView();
}

const perform = ({ run, fits }: Command, entities: Entity[]) =>
  run(fits ? entities.filter(fits) : entities, nextPlace());

export const keysOf = ({ keys }: Command) => keys?.[0] ?? "";

function keyOf({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): string {
  const isLetter = /^[a-z]$/i.test(key);
  const parts = [
    (ctrlKey || metaKey) && "Ctrl",
    altKey && "Alt",
    shiftKey && isLetter && "Shift",
    isLetter ? key.toUpperCase() : key,
  ];
  return parts.filter(Boolean).join("+");
}

export function pressKey(event: KeyboardEvent): void {
  const [target, key] = [event.target as HTMLElement, keyOf(event)];
  if (dialog.value || event.repeat) return;
  if (target.closest("input, textarea, select")) {
    if (key === "Escape") target.blur();
    return;
  }
  const command = all().find((it) => it.keys?.includes(key) && suits(it, subjects()));
  if (!command) return;
  event.preventDefault();
  Promise.resolve(perform(command, subjects())).catch(complain);
}

interface ButtonProps {
  command: Command;
  on?: Entity[];
  named?: boolean;
  disabled?: boolean;
}

export function CommandButton({ command, on = [], named, disabled }: ButtonProps) {
  const [subject] = on;
  const title = [
    command.name,
    on.length === 1 && subject && `· ${nameOf(subject)}`,
    command.keys && `(${keysOf(command)})`,
  ];
  return (
    <Button
      icon={command.icon}
      label={command.name}
      title={title.filter(Boolean).join(" ")}
      disabled={disabled}
      run={() => perform(command, on)}
    >
      {named && command.name}
    </Button>
  );
}

const BUILT_IN = [
  ["Go to the next component, and select it", "Tab, Enter"],
  ["Move the selection", "Arrows"],
  ["Select several", "Shift+click, Shift+drag"],
  ["Apply a form", "Ctrl+Enter"],
];

function Help() {
  const rows = [
    ...all()
      .filter((it) => it.keys)
      .map((it) => [it.name, keysOf(it)]),
    ...BUILT_IN,
  ];
  const half = Math.ceil(rows.length / 2);
  const table = (part: string[][]) => <Table rows={part.map(([name, keys]) => [name, <kbd key="keys">{keys}</kbd>])} />;
  return (
    <Dialog title="Keys" className="wide">
      <div className="settings scrolling">
        {table(rows.slice(0, half))}
        {table(rows.slice(half))}
      </div>
      <footer>
        <small>With nothing selected, a command is for the whole group.</small>
        <a href="licenses.txt" target="_blank" rel="noreferrer">
          Licences
        </a>
      </footer>
    </Dialog>
  );
}
