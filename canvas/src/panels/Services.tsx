import { nameOf, reason, shortType } from "../api/entities";
import type { Entity } from "../api/types";
import { available, CommandButton } from "../commands";
import { addService } from "../edit/adding";
import { act } from "../edit/history";
import { setServices } from "../edit/running";
import { flow } from "../state/flow";
import { panel } from "../state/screen";
import { useWhole } from "../state/store";
import { Button } from "../ui/Button";
import { Status, statusOf } from "../ui/Status";
import { Table } from "../ui/Table";

const inspect = ({ id }: Entity) => panel.set({ inspect: id });

export function Services() {
  const { id, items, trail } = useWhole(flow);
  const services = [...items.values()].filter((it) => it.kind === "controller-services");
  const rows = services.map((service) => {
    const { type, parentGroupId, validationErrors } = service.component;
    const outer = parentGroupId !== id && trail.find((it) => it.id === parentGroupId);
    return [
      <Status key="status" status={statusOf(service)} />,
      <div key="name" className="stack">
        <Button className="link" run={() => inspect(service)}>
          {nameOf(service)}
        </Button>
        <small>
          {shortType(type)}
          {outer && ` · from ${outer.name}`}
        </small>
        {validationErrors?.[0] && <small className="problem">{reason(validationErrors[0])}</small>}
      </div>,
      available([service])
        .filter((it) => it.isMain)
        .map((it) => <CommandButton key={it.name} command={it} on={[service]} named />),
    ];
  });
  return (
    <>
      <div className="actions">
        <Button icon="add" run={() => addService(inspect)}>
          Add a service
        </Button>
        <Button run={() => act(() => setServices(id, "ENABLED"))}>Enable all</Button>
        <Button run={() => act(() => setServices(id, "DISABLED"))}>Disable all</Button>
      </div>
      <Table className="services" rows={rows} empty="This group has no services." />
    </>
  );
}
