import { useState } from "react";
import { call, clientId, get } from "../api/client";
import { revisionOf } from "../api/entities";
import type { Reference, Revision } from "../api/types";
import { act } from "../edit/history";
import { Check, Checks } from "../forms/controls";
import { flow } from "../state/flow";
import { useWhole } from "../state/store";
import { Await, useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { askName, confirm } from "../ui/Dialog";
import { counted } from "../ui/format";

interface Parameter {
  name: string;
  value?: string | null;
  description?: string;
  sensitive?: boolean;
  referencingComponents?: Reference[];
}

interface Context {
  id: string;
  revision: Revision;
  component: { name: string; parameters: { parameter: Parameter }[]; inheritedParameterContexts: { id: string }[] };
}

function bind(contextId: string | null): Promise<unknown> {
  const { id, items } = flow.value;
  const revision = revisionOf(items.get(id) ?? { revision: { version: 0 } });
  return call("PUT", `/process-groups/${id}`, { revision, component: { id, parameterContext: { id: contextId } } });
}

function Editor({ context, others, saved }: { context: Context; others: Context[]; saved: () => void }) {
  const [typed, setTyped] = useState<ReadonlyMap<string, Parameter>>(new Map());
  const [isSensitive, setSensitive] = useState(false);
  const stored = new Map(context.component.parameters.map(({ parameter }) => [parameter.name, parameter]));
  const put = (parameter: Parameter) => setTyped(new Map(typed).set(parameter.name, parameter));

  // With the revision that is on the screen, so that the server refuses to overwrite what someone else has done.
  async function change(fields: object): Promise<boolean> {
    const body = { revision: revisionOf(context), component: { id: context.id, ...fields } };
    return act(() => call("PUT", `/parameter-contexts/${context.id}`, body)).finally(saved);
  }
  async function apply() {
    const parameters = [...typed.values()].map(({ name, value, sensitive }) => ({
      parameter: { name, value, sensitive },
    }));
    if (await change({ parameters })) setTyped(new Map());
  }
  async function remove(name: string) {
    if (stored.has(name) && !(await confirm(`Delete ${name}?`, "What refers to it becomes invalid.", "Delete"))) return;
    if (stored.has(name)) await change({ parameters: [{ parameter: { name } }] });
    setTyped(new Map([...typed].filter(([other]) => other !== name)));
  }
  function add(fields: FormData) {
    const name = String(fields.get("name")).trim();
    if (!stored.has(name)) put({ name, value: "", sensitive: isSensitive });
    setSensitive(false);
  }
  return (
    <>
      {[...new Map([...stored, ...typed]).values()].map((parameter) => {
        const { name, value, sensitive, description, referencingComponents: users = [] } = parameter;
        const common = {
          id: `parameter ${name}`,
          value: value ?? "",
          onChange: ({ target }: { target: { value: string } }) => put({ ...parameter, value: target.value }),
        };
        return (
          <div key={name} className="field property set">
            <div>
              <label htmlFor={common.id}>{name}</label>
              <small title={users.map((it) => it.component.name).join("\n")}>{counted(users.length, "use")}</small>
              <Button className="link quiet" run={() => remove(name)}>
                Delete
              </Button>
            </div>
            {sensitive ? (
              <input
                {...common}
                type="password"
                autoComplete="new-password"
                onFocus={({ target }) => target.select()}
              />
            ) : (
              <textarea {...common} rows={1} spellCheck={false} />
            )}
            {description && <small className="description">{description}</small>}
          </div>
        );
      })}
      <form className="row" action={add}>
        <input
          name="name"
          aria-label="New parameter"
          placeholder="Name of a new parameter"
          required
          autoComplete="off"
        />
        <Check label="Sensitive" value={isSensitive} set={setSensitive} />
        <Button type="submit" icon="add" label="Add the parameter" />
      </form>
      {others.length > 0 && (
        <Checks
          label="Inherits from"
          among={others.map((it) => it.id)}
          show={(id) => others.find((it) => it.id === id)?.component.name ?? id}
          value={context.component.inheritedParameterContexts.map((it) => it.id)}
          set={(ids) => change({ inheritedParameterContexts: ids.map((id) => ({ id })) })}
        />
      )}
      {typed.size > 0 && (
        <footer>
          <small>What uses them is restarted.</small>
          <Button run={() => setTyped(new Map())}>Discard</Button>
          <Button className="primary" run={apply}>
            Apply
          </Button>
        </footer>
      )}
    </>
  );
}

export function Parameters() {
  const { contextId, name: group } = useWhole(flow);
  const answer = useAnswer(contextId, () => get<{ parameterContexts: Context[] }>("/flow/parameter-contexts"));
  const [chosen, choose] = useState(contextId);
  async function make(name: string) {
    const { id } = await call<Context>("POST", "/parameter-contexts", {
      revision: { version: 0, clientId },
      component: { name },
    });
    choose(id);
    answer.again();
    if (!contextId) await bind(id);
  }
  return (
    <Await answer={answer}>
      {({ parameterContexts: all }) => {
        const context = all.find((it) => it.id === chosen) ?? all[0];
        const isBound = context?.id === contextId;
        return (
          <>
            <div className="row">
              <select
                aria-label="Parameter context"
                value={context?.id ?? ""}
                onChange={({ target }) => choose(target.value)}
              >
                {all.map((it) => (
                  <option key={it.id} value={it.id}>
                    {it.component.name}
                  </option>
                ))}
              </select>
              <Button icon="add" run={() => askName("New parameter context", (name) => act(() => make(name)))}>
                New context
              </Button>
            </div>
            {context ? (
              <>
                <Check
                  label={`${group} uses this context`}
                  value={isBound}
                  set={(wanted) => act(() => bind(wanted ? context.id : null))}
                />
                <Editor
                  key={context.id}
                  context={context}
                  others={all.filter((it) => it !== context)}
                  saved={answer.again}
                />
              </>
            ) : (
              <p className="nothing">A context holds parameters, to which properties refer as {"#{name}"}.</p>
            )}
          </>
        );
      }}
    </Await>
  );
}
