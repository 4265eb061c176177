/** The form for a processor's or a service's properties, made from their descriptors. */

import { useId, useState } from "react";
import { call } from "../api/client";
import { configOf, MASK, pathOf } from "../api/entities";
import type { Descriptor, Entity } from "../api/types";
import { addService } from "../edit/adding";
import { panel } from "../state/screen";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { Check } from "./controls";
import type { Form } from "./draft";

interface Evaluation {
  value?: string | null;
  error?: string;
  flowFile?: { uuid: string; filename?: string };
}

function Tried({ processor, expression }: { processor: Entity; expression: string }) {
  const ask = () => call<Evaluation>("POST", `${pathOf(processor)}/config/evaluation`, { expression });
  const tried = useAnswer(expression, ask, { after: 250 }).value;
  if (!tried || tried.error)
    return tried?.flowFile && <small className="tried">On the next FlowFile: {tried.error}</small>;
  return (
    <small className="tried">
      <output>{tried.value || <i>empty</i>}</output>
      {tried.flowFile ? `for ${tried.flowFile.filename ?? tried.flowFile.uuid}` : "with no FlowFile queued"}
    </small>
  );
}

interface InputProps {
  id: string;
  descriptor: Descriptor;
  value: string | null;
  set: (value: string | null) => void;
  isInvalid: boolean;
}

function Input({ id, descriptor, value, set, isInvalid }: InputProps) {
  const { allowableValues, sensitive, defaultValue, dynamic } = descriptor;
  // Clearing a value unsets it, unless that would bring a default back.
  const change = ({ target }: { target: { value: string } }) =>
    set(target.value || (defaultValue || dynamic ? "" : null));
  const common = { id, value: value ?? "", onChange: change, "aria-invalid": isInvalid };
  if (sensitive) {
    return (
      <input
        {...common}
        type="password"
        autoComplete="new-password"
        onFocus={({ target }) => value === MASK && target.select()}
      />
    );
  }
  if (!allowableValues)
    return <textarea {...common} rows={1} spellCheck={false} placeholder={value === "" ? "Empty text" : "Not set"} />;
  const choices = allowableValues.map((it) => it.allowableValue);
  return (
    <select {...common}>
      {(!defaultValue || !value) && <option value="">Not set</option>}
      {value && !choices.some((it) => it.value === value) && <option>{value}</option>}
      {choices.map((it) => (
        <option key={it.value} value={it.value} title={it.description}>
          {it.displayName}
        </option>
      ))}
    </select>
  );
}

const placeOf = ({ entity }: Form) => (entity.kind === "processors" ? ["config"] : []);

function Property({ form, descriptor }: { form: Form; descriptor: Descriptor }) {
  const {
    name,
    defaultValue = null,
    identifiesControllerService: api,
    description,
    supportsEl,
    sensitive,
  } = descriptor;
  const id = useId();
  const [isFree, setFree] = useState(false);
  const value = configOf(form.component).properties?.[name] ?? defaultValue;
  const set = (value: string | null) => form.set([...placeOf(form), "properties", name], value);
  const problems = form.trial?.problems.filter((it) => it.property === name).map((it) => it.message) ?? [];
  const isExpression = form.entity.kind === "processors" && supportsEl && !sensitive && value?.includes("${");
  const shown = isFree ? { ...descriptor, allowableValues: undefined } : descriptor;
  return (
    <div className={value === defaultValue ? "field property" : "field property set"}>
      <div>
        <label htmlFor={id} className={descriptor.required ? "required" : ""}>
          {name}
        </label>
        {supportsEl && <abbr title="Takes the Expression Language">EL</abbr>}
        {api && descriptor.allowableValues?.some((it) => it.allowableValue.value === value) && (
          <a
            href={`#${form.entity.component.parentGroupId}/${value}`}
            onClick={(event) => {
              event.preventDefault();
              panel.set({ inspect: value ?? "" });
            }}
          >
            Open
          </a>
        )}
        {api && (
          <Button className="link" run={() => addService((service) => set(service.id), api)}>
            New service
          </Button>
        )}
        {!api && shown.allowableValues && (
          <Button className="link quiet" run={() => setFree(true)}>
            Type a parameter
          </Button>
        )}
        {value !== defaultValue && (
          <Button className="link quiet" run={() => set(null)}>
            {descriptor.dynamic ? "Remove" : "Reset"}
          </Button>
        )}
      </div>
      <fieldset disabled={form.isLocked}>
        <Input id={id} descriptor={shown} value={value} set={set} isInvalid={problems.length > 0} />
      </fieldset>
      {problems.map((message) => (
        <small key={message} className="problem">
          {message}
        </small>
      ))}
      {isExpression && problems.length === 0 && <Tried processor={form.entity} expression={value ?? ""} />}
      {description && (
        <small className="description" title={description}>
          {description}
        </small>
      )}
    </div>
  );
}

function NewProperty({ form }: { form: Form }) {
  const [isSensitive, setSensitive] = useState(false);
  const { properties = {}, sensitiveDynamicPropertyNames: secrets = [] } = configOf(form.component);
  function submit(fields: FormData) {
    const name = String(fields.get("name"));
    if (properties[name] == null) form.set([...placeOf(form), "properties", name], "");
    if (isSensitive) form.set([...placeOf(form), "sensitiveDynamicPropertyNames"], [...secrets, name]);
    setSensitive(false);
  }
  return (
    <form className="row" action={submit}>
      <input name="name" aria-label="New property" placeholder="Name of a new property" required autoComplete="off" />
      <Check label="Sensitive" value={isSensitive} set={setSensitive} />
      <Button type="submit" icon="add" label="Add the property" />
    </form>
  );
}

export function Properties({ form }: { form: Form }) {
  const {
    properties = {},
    descriptors: stored = {},
    sensitiveDynamicPropertyNames: secrets,
  } = configOf(form.component);
  const known = new Map(Object.entries({ ...stored, ...form.trial?.descriptors }));
  for (const name of Object.keys(properties).filter((name) => !known.has(name))) {
    known.set(name, { name, dynamic: true, sensitive: secrets?.includes(name) });
  }
  const applies = ({ name, dynamic, dependencies = [] }: Descriptor): boolean =>
    (!dynamic || properties[name] != null) &&
    dependencies.every(({ propertyName, dependentValues }) => {
      const other = known.get(propertyName);
      const value = properties[propertyName] ?? other?.defaultValue;
      return (
        value != null &&
        (!other || applies(other)) &&
        (value.includes("#{") || (dependentValues?.includes(value) ?? true))
      );
    });
  const hasProblem = ({ name }: Descriptor) => form.trial?.problems.some((it) => it.property === name);
  const shown = [...known.values()].filter((it) => applies(it) || (hasProblem(it) && properties[it.name] != null));
  return (
    <div className={form.isLocked ? "locked" : ""}>
      {shown.map((descriptor) => (
        <Property key={descriptor.name} form={form} descriptor={descriptor} />
      ))}
      {!form.isLocked && <NewProperty form={form} />}
    </div>
  );
}
