/** Undo and redo. An edit notes the steps that reverse it, and those note theirs in turn. */

import { reload } from "../state/flow";
import { edits, poll } from "../state/live";
import { announce, complain } from "../state/screen";
import { Store } from "../state/store";

export type Step = (log: Log) => Promise<unknown>;
export type Log = Step[];
type Stack = Store<{ title: string; log: Log }[]>;

const DEEPEST = 100;

export const done: Stack = new Store<Stack["value"]>([]);
export const undone: Stack = new Store<Stack["value"]>([]);

/** Does something to the flow, shows the outcome or the refusal, and says whether it worked. */
export async function act(work: () => Promise<unknown>): Promise<boolean> {
  edits.set(edits.value + 1);
  const worked = await work().then(
    () => true,
    (error) => {
      complain(error);
      return false;
    },
  );
  await reload().then(poll).catch(complain);
  edits.set(edits.value - 1);
  return worked;
}

/** What an edit has done before it fails can be undone too. */
function record(stack: Stack, title: string, work: Step): Promise<boolean> {
  const log: Log = [];
  return act(() =>
    work(log).finally(() => log.length > 0 && stack.set([...stack.value, { title, log }].slice(-DEEPEST))),
  );
}

/** What an undo waits for. Ahead of an edit that is under way, it would undo the one before. */
let turn: Promise<unknown> = Promise.resolve();

export function edit(title: string, work: Step): Promise<boolean> {
  undone.set([]);
  const outcome = record(done, title, work);
  turn = Promise.all([turn, outcome]);
  return outcome;
}

async function reverse(from: Stack, to: Stack, verb: string): Promise<void> {
  const entry = from.value.at(-1);
  if (!entry) return;
  from.set(from.value.slice(0, -1));
  const steps = [...entry.log];
  const worked = await record(to, entry.title, async (log) => {
    for (let step = steps.at(-1); step; step = steps.at(-1)) {
      await step(log);
      steps.pop();
    }
  });
  if (worked) announce(`${verb}: ${entry.title}`);
  else if (!entry.log.includes(RETRIED)) from.set([...from.value, { ...entry, log: [RETRIED, ...steps] }]);
}

/** Marks what has been refused once. It gets a second try, as after a stop, and then makes way for older edits. */
const RETRIED: Step = async () => {};

function inTurn(from: Stack, to: Stack, verb: string): void {
  turn = turn.then(() => reverse(from, to, verb));
}

export const undo = () => inTurn(done, undone, "Undone");
export const redo = () => inTurn(undone, done, "Redone");
