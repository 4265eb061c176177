/** Rates and queues, from one small request a second. The flow itself is read again only when it has changed. */

import { get, pause, Refusal } from "../api/client";
import type { ComponentTotals, ConnectionTotals, Totals } from "../api/types";
import { flow, goTo, reload, signatureOf } from "./flow";
import { kept, Store, usePart } from "./store";

const INTERVAL = 1000;
/** Rates are means over this many polls. */
const WINDOW = 5;
export const TREND = 40;

export interface Activity {
  status: string;
  /** Per second. */
  input: number;
  output: number;
  bytes: number;
  /** In threads. */
  busy: number;
  queued: number;
  bulletin?: ComponentTotals["bulletin"];
  isBottleneck: boolean;
  trend: number[];
}

export interface Load extends Omit<ConnectionTotals, "id" | "filesIn"> {
  rate: number;
}

export const activities = new Store<ReadonlyMap<string, Activity>>(new Map());
export const loads = new Store<ReadonlyMap<string, Load>>(new Map());
export const reachable = new Store(true);
/** How many edits are under way. Each reads the flow when it ends. */
export const edits = new Store(0);

export const useActivity = (id: string) => usePart(activities, (all) => all.get(id));
export const useLoad = (id: string) => usePart(loads, (all) => all.get(id));

let recent: Totals[] = [];
let recentGroup = "";

function publish<T>(store: Store<ReadonlyMap<string, T>>, entries: [string, T][]): void {
  store.set(new Map(entries.map(([id, it]) => [id, kept(store.value.get(id), it)])));
}

function digest(now: Totals, before: Totals): void {
  const seconds = Math.max(now.time - before.time, 1) / 1000;
  const rate = (total: number, earlier = total) => Math.max(total - earlier, 0) / seconds;
  const components = new Map(before.components.map((it) => [it.id, it]));
  const connections = new Map(before.connections.map((it) => [it.id, it]));
  const activity = ({ id, runStatus, queued, bulletin, ...it }: ComponentTotals): Activity => {
    const then = components.get(id);
    const [input, output] = [rate(it.filesIn, then?.filesIn), rate(it.filesOut, then?.filesOut)];
    const trend = [...(activities.value.get(id)?.trend ?? []), Math.max(input, output)].slice(-TREND);
    return {
      status: runStatus,
      input,
      output,
      bytes: Math.max(rate(it.bytesIn, then?.bytesIn), rate(it.bytesOut, then?.bytesOut)),
      busy: rate(it.busyMillis, then?.busyMillis) / 1000,
      queued,
      bulletin,
      isBottleneck: now.bottleneck === id,
      trend: trend.some(Boolean) ? trend : [],
    };
  };
  publish(
    activities,
    now.components.map((it) => [it.id, activity(it)]),
  );
  publish(
    loads,
    now.connections.map(({ id, filesIn, ...it }) => [id, { ...it, rate: rate(filesIn, connections.get(id)?.filesIn) }]),
  );
}

export async function poll(): Promise<void> {
  const group = flow.value.id;
  const now = await get<Totals>(`/flow/process-groups/${group}/totals`);
  if (group !== flow.value.id) return;
  recent = group === recentGroup ? [...recent.slice(-WINDOW), now] : [now];
  recentGroup = group;
  digest(now, recent[0] ?? now);
  if (edits.value === 0 && signatureOf(now) !== flow.value.signature) await reload();
}

/** Polls while the tab can be seen, until the signal. */
export async function watch(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      if (!flow.value.id) await reload();
      if (!document.hidden) await poll();
      reachable.set(true);
    } catch (error) {
      if (error instanceof Refusal && error.status === 404) goTo("root");
      else reachable.set(false);
    }
    await pause(INTERVAL);
  }
}
