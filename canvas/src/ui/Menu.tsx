import type { KeyboardEvent } from "react";
import type { Point } from "../api/types";
import { ADDING, available, keysOf, subjects } from "../commands";
import { toCanvas } from "../graph/view";
import { closeDialog, selection } from "../state/screen";
import { Button } from "./Button";
import { isOnBackdrop } from "./Dialog";

function step({ key, target }: KeyboardEvent): void {
  const item = target as HTMLElement;
  const next = { ArrowDown: item.nextElementSibling, ArrowUp: item.previousElementSibling }[key];
  if (next instanceof HTMLElement) next.focus();
}

/** What can be done with the selection, or else at this place. */
export function Menu({ at }: { at: Point }) {
  const commands = [...(selection.value.size === 0 ? ADDING : []), ...available(subjects())];
  function open(element: HTMLDialogElement | null) {
    if (!element) return;
    element.showModal();
    element.style.left = `${Math.min(at.x, innerWidth - element.offsetWidth - 8)}px`;
    element.style.top = `${Math.min(at.y, innerHeight - element.offsetHeight - 8)}px`;
  }
  return (
    <dialog
      ref={open}
      className="menu"
      aria-label="Commands"
      onClose={closeDialog}
      onKeyDown={step}
      onPointerDown={(event) => isOnBackdrop(event) && closeDialog()}
    >
      {commands.map((command) => (
        <Button
          key={command.name}
          icon={command.icon}
          run={() => {
            closeDialog();
            return command.run(subjects(), toCanvas(at));
          }}
        >
          {command.name}
          <small>{keysOf(command)}</small>
        </Button>
      ))}
    </dialog>
  );
}
