import type { PointerEvent, ReactNode } from "react";
import { contains } from "../graph/geometry";
import { closeDialog, dialog } from "../state/screen";
import { Button } from "./Button";

interface Props {
  title: string;
  className?: string;
  onClose?: () => void;
  children: ReactNode;
}

function open(element: HTMLDialogElement | null): void {
  element?.showModal();
  element?.querySelector<HTMLElement>("input, select, .primary, .danger")?.focus();
}

export function isOnBackdrop({ target, currentTarget, clientX: x, clientY: y }: PointerEvent): boolean {
  return target === currentTarget && !contains(currentTarget.getBoundingClientRect(), { x, y });
}

export function Dialog({ title, className, onClose = closeDialog, children }: Props) {
  return (
    <dialog
      ref={open}
      className={className}
      aria-label={title}
      onClose={onClose}
      onPointerDown={(event) => isOnBackdrop(event) && onClose()}
    >
      <header>
        <h2>{title}</h2>
        <Button icon="close" label="Close" run={onClose} />
      </header>
      {children}
    </dialog>
  );
}

/** Asks before something that cannot be undone. */
export function confirm(question: string, consequence: string, verb: string): Promise<boolean> {
  return new Promise((resolve) => {
    const answer = (agreed: boolean) => () => {
      closeDialog();
      resolve(agreed);
    };
    dialog.set(
      <Dialog title={question} onClose={answer(false)}>
        <p>{consequence}</p>
        <footer>
          <Button run={answer(false)}>Cancel</Button>
          <Button className="danger" run={answer(true)}>
            {verb}
          </Button>
        </footer>
      </Dialog>,
    );
  });
}

export function askName(title: string, then: (name: string) => unknown): void {
  const submit = (form: FormData) => {
    closeDialog();
    then(String(form.get("name")).trim());
  };
  dialog.set(
    <Dialog title={title}>
      <form action={submit}>
        <label className="field">
          <span>Name</span>
          <input name="name" required autoComplete="off" />
        </label>
        <footer>
          <Button type="submit" className="primary">
            Add
          </Button>
        </footer>
      </form>
    </Dialog>,
  );
}
