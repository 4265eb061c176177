import { type KeyboardEvent, useState } from "react";
import { closeDialog } from "../state/screen";
import { Await, useAnswer } from "./answer";
import { Dialog } from "./Dialog";

export interface Option {
  key: string;
  name: string;
  badge?: string;
  detail?: string;
  choose: () => unknown;
}

interface Props {
  title: string;
  find: (words: string) => Promise<Option[]>;
  /** How long the typing must pause. */
  after?: number;
}

const MOST_SHOWN = 200;

const keepInSight = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "nearest" });

/** A list that narrows as one types. */
export function Picker({ title, find, after }: Props) {
  const [words, setWords] = useState("");
  const [index, setIndex] = useState(0);
  const answer = useAnswer(words, async () => (await find(words.trim())).slice(0, MOST_SHOWN), { after });

  function choose(option?: Option) {
    if (!option) return;
    closeDialog();
    option.choose();
  }
  function press(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setIndex(Math.max(Math.min(index + step, (answer.value?.length ?? 0) - 1), 0));
    // The list may lag behind the typing.
    else if (event.key === "Enter") find(words.trim()).then((options) => choose(options[index]), answer.again);
    else return;
    event.preventDefault();
  }
  function type(words: string) {
    setWords(words);
    setIndex(0);
  }
  return (
    <Dialog title={title} className="picker">
      <input
        type="search"
        aria-label={title}
        placeholder="Type to search"
        value={words}
        onChange={(event) => type(event.target.value)}
        onKeyDown={press}
      />
      <div className="options">
        <Await answer={answer}>
          {(options) =>
            options.length === 0 ? (
              <p className="nothing">{words && "Nothing matches."}</p>
            ) : (
              options.map((option, place) => (
                <button
                  key={option.key}
                  type="button"
                  tabIndex={-1}
                  aria-current={place === index}
                  ref={place === index ? keepInSight : null}
                  onClick={() => choose(option)}
                >
                  <b>{option.name}</b>
                  {option.badge && <span className="chip">{option.badge}</span>}
                  <small>{option.detail}</small>
                </button>
              ))
            )
          }
        </Await>
      </div>
    </Dialog>
  );
}
