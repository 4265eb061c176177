import { call } from "../api/client";
import { fetchState, nameOf, pathOf } from "../api/entities";
import type { Entity } from "../api/types";
import { isActive } from "../edit/running";
import { Await, useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { confirm } from "../ui/Dialog";
import { Table } from "../ui/Table";

export function State({ entity }: { entity: Entity }) {
  const answer = useAnswer(entity.id, () => fetchState(entity), { every: 2000 });
  async function clear() {
    if (!(await confirm(`Clear the state of ${nameOf(entity)}?`, "It starts afresh. This cannot be undone.", "Clear")))
      return;
    await call("POST", `${pathOf(entity)}/state/clear-requests`);
    answer.again();
  }
  return (
    <Await answer={answer}>
      {({ description, entries }) => (
        <>
          <div className="row">
            <small>{description}</small>
            <Button
              disabled={isActive(entity) || entries.length === 0}
              title={isActive(entity) ? "Stop it first" : undefined}
              run={clear}
            >
              Clear state
            </Button>
          </div>
          <Table
            className="pairs"
            head={["Key", "Value"]}
            rows={entries.map(({ key, value, clusterNodeAddress: node }) => [node ? `${key} (${node})` : key, value])}
            empty="It has no state."
          />
        </>
      )}
    </Await>
  );
}
