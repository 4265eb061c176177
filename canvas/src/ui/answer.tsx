import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { messageOf } from "../state/screen";

export interface Answer<T> {
  value?: T;
  error?: string;
  again: () => void;
}

interface Timing {
  /** Waits for the typing to pause. */
  after?: number;
  /** Asks again this often. */
  every?: number;
  isPaused?: boolean;
}

/** Asks the server whenever the key changes. The former answer stays until the next has come. */
export function useAnswer<T>(
  key: unknown,
  ask: () => Promise<T>,
  { after = 0, every, isPaused }: Timing = {},
): Answer<T> {
  const [outcome, setOutcome] = useState<{ value?: T; error?: string }>({});
  const [round, setRound] = useState(0);
  const question = JSON.stringify([key, round]);
  const send = useEffectEvent((_question: string) => ask());
  useEffect(() => {
    if (isPaused) return;
    let isWanted = true;
    let timer = setTimeout(async function turn() {
      const outcome = await send(question).then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      );
      if (!isWanted) return;
      setOutcome(outcome);
      if (every) timer = setTimeout(turn, every);
    }, after);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [question, after, every, isPaused]);
  return { ...outcome, again: () => setRound((round) => round + 1) };
}

export function Await<T>({ answer, children }: { answer: Answer<T>; children: (value: T) => ReactNode }) {
  if (answer.error) return <p className="message bad">{answer.error}</p>;
  return answer.value === undefined ? <p className="nothing">Loading…</p> : children(answer.value);
}
