/** The panel of one component. */

import type { KeyboardEvent } from "react";
import { configOf, nameOf, reason, shortType, WORDS } from "../api/entities";
import type { Entity } from "../api/types";
import { available, CommandButton } from "../commands";
import { Events } from "../data/Events";
import { Queue } from "../data/Queue";
import { State } from "../data/State";
import { Apply, apply } from "../forms/Apply";
import { type Form, useForm } from "../forms/draft";
import { Properties } from "../forms/Properties";
import { Relationships } from "../forms/Relationships";
import { Settings } from "../forms/Settings";
import { useActivity } from "../state/live";
import { Status, statusOf } from "../ui/Status";
import { Table } from "../ui/Table";
import { Tabs } from "../ui/Tabs";
import { BulletinsOf } from "./Bulletins";
import { Heading } from "./Heading";

function subtitleOf({ kind, component: { type, bundle, source, destination } }: Entity): string {
  if (kind === "connections") return `${source?.name || "Funnel"} → ${destination?.name || "Funnel"}`;
  return bundle ? shortType(type) : WORDS[kind];
}

/** Those that stand at no field. */
function Problems({ form: { trial, component } }: { form: Form }) {
  const fields = { ...configOf(component).properties, ...trial?.descriptors };
  const loose = trial?.problems.filter(({ property }) => !property || !Object.hasOwn(fields, property));
  const messages = loose?.map(({ property, message }) => (property ? `${property}: ${message}` : message));
  const shown = [...new Set(messages ?? component.validationErrors?.map(reason))];
  return (
    shown.length > 0 && (
      <ul className="message">
        {shown.map((message) => (
          <li key={message}>{message}</li>
        ))}
      </ul>
    )
  );
}

function Users({ service }: { service: Entity }) {
  const rows = (service.component.referencingComponents ?? []).map(({ id, component: { name, groupId, state } }) => [
    <a key="name" href={`#${groupId}/${id}`}>
      {name}
    </a>,
    state.toLowerCase(),
  ]);
  return <Table rows={rows} empty="Nothing uses it." />;
}

export function Inspector({ entity }: { entity: Entity }) {
  const [form, activity] = [useForm(entity), useActivity(entity.id)];
  const { kind, id, component } = entity;
  const [isProcessor, isService] = [kind === "processors", kind === "controller-services"];
  const tabs = {
    Properties: (isProcessor || isService) && (
      <>
        <BulletinsOf id={id} newest={isService ? entity.revision.version : activity?.bulletin?.[0]} />
        <Problems form={form} />
        {isProcessor && <Relationships form={form} />}
        <Properties form={form} />
      </>
    ),
    Queue: kind === "connections" && <Queue connection={entity} />,
    Settings: <Settings form={form} />,
    Provenance: isProcessor && <Events component={id} />,
    State: (isProcessor || component.persistsState) && <State entity={entity} />,
    "Used by": isService && <Users service={entity} />,
  };
  function press({ key, ctrlKey, metaKey }: KeyboardEvent) {
    if (key === "Enter" && (ctrlKey || metaKey) && form.conflicts.length === 0) apply(form);
  }
  const status = statusOf(entity, activity);
  return (
    <aside aria-label={nameOf(entity)} onKeyDown={press}>
      <Heading title={nameOf(entity)} subtitle={subtitleOf(entity)}>
        {status && <Status status={status} />}
      </Heading>
      <div className="actions">
        {available([entity])
          .filter((it) => it.name !== "Configure")
          .map((command) => (
            <CommandButton key={command.name} command={command} on={[entity]} named={command.isMain} />
          ))}
      </div>
      <Tabs tabs={tabs} />
      <Apply form={form} />
    </aside>
  );
}
