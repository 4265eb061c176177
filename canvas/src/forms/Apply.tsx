import { nameOf } from "../api/entities";
import { update } from "../edit/changes";
import { act, edit } from "../edit/history";
import { at } from "../edit/patch";
import { start, stop } from "../edit/running";
import { flow } from "../state/flow";
import { Button } from "../ui/Button";
import type { Form } from "./draft";

export async function apply({ entity, patch, discard }: Form): Promise<boolean> {
  const worked = !patch || (await edit(`Configure ${nameOf(entity)}`, (log) => update(log, entity, patch)));
  if (worked) discard();
  return worked;
}

/** The foot of a form. */
export function Apply({ form }: { form: Form }) {
  const { entity, conflicts } = form;
  const isService = entity.kind === "controller-services";
  const applyAndStart = () => act(async () => (await apply(form)) && start(flow.value.items.get(entity.id) ?? entity));
  if (form.isLocked) {
    return (
      <footer>
        <small>
          {isService ? "What uses it stops too, until it is enabled again." : "It cannot be changed while it runs."}
        </small>
        <Button run={() => act(() => stop(entity))}>{isService ? "Disable to edit" : "Stop to edit"}</Button>
      </footer>
    );
  }
  if (!form.patch) return null;
  if (conflicts.length > 0) {
    return (
      <footer className="conflict" role="alert">
        <p>
          <b>Someone else has changed this meanwhile.</b>
          {conflicts.map((path) => (
            <span key={path.join()}>
              {path.at(-1)} is now <code>{String(at(entity.component, path) ?? "not set")}</code>
            </span>
          ))}
        </p>
        <Button
          run={() => {
            for (const path of conflicts) form.set(path, at(entity.component, path) ?? null);
          }}
        >
          Keep theirs
        </Button>
        <Button className="danger" run={() => apply(form)}>
          Apply mine
        </Button>
      </footer>
    );
  }
  return (
    <footer>
      <Button run={form.discard}>Discard</Button>
      {form.trial?.problems.length === 0 && entity.component.state !== (isService ? "" : "DISABLED") && (
        <Button run={applyAndStart}>{isService ? "Apply and enable" : "Apply and start"}</Button>
      )}
      <Button className="primary" title="Ctrl+Enter" run={() => apply(form)}>
        Apply
      </Button>
    </footer>
  );
}
