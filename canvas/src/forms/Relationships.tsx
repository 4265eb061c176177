import { drawnIn, flow } from "../state/flow";
import { useWhole } from "../state/store";
import { Table } from "../ui/Table";
import { toggled } from "./controls";
import type { Form } from "./draft";

/** Where each of a processor's relationships leads. */
export function Relationships({ form }: { form: Form }) {
  const { id, config, relationships = [] } = form.component;
  const outgoing = drawnIn(useWhole(flow)).filter((it) => it.component.source?.id === id);
  const rows = (form.trial?.relationships ?? relationships.map((it) => it.name)).map((name) => {
    const tick = (field: "autoTerminatedRelationships" | "retriedRelationships", verb: string) => (
      <input
        type="checkbox"
        aria-label={`${verb} ${name}`}
        checked={config?.[field]?.includes(name) ?? false}
        onChange={({ target }) => form.set(["config", field], toggled(config?.[field] ?? [], name, target.checked))}
      />
    );
    const taking = outgoing.filter((it) => it.component.selectedRelationships?.includes(name));
    const ends = taking.map((it) => it.component.destination?.name || "a funnel").join(", ");
    const isLoose = !ends && !config?.autoTerminatedRelationships?.includes(name);
    return [
      <span key="name" title={relationships.find((it) => it.name === name)?.description}>
        {name}
      </span>,
      isLoose ? (
        <span key="end" className="problem">
          nowhere
        </span>
      ) : (
        ends
      ),
      tick("autoTerminatedRelationships", "Terminate"),
      tick("retriedRelationships", "Retry"),
    ];
  });
  return (
    <fieldset disabled={form.isLocked}>
      <Table className="relationships" head={["Relationship", "Leads to", "Terminate", "Retry"]} rows={rows} />
    </fieldset>
  );
}
