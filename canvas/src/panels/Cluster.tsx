/** The nodes of a cluster, and where the FlowFiles of its load-balanced queues are. */

import { call, get, pause } from "../api/client";
import type { Entity } from "../api/types";
import { flow } from "../state/flow";
import { usePart } from "../state/store";
import { Await, useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { confirm } from "../ui/Dialog";
import { bytes, count, inWords } from "../ui/format";
import { Table } from "../ui/Table";

interface Node {
  nodeId: string;
  address: string;
  apiPort: number;
  status: string;
  roles: string[];
  events: { message: string }[];
  activeThreadCount?: number;
  flowFilesQueued?: number;
  bytesQueued?: number;
}

interface Partition {
  totalFlowFileCount: number;
  nodeIdentifier?: string;
  inDoubtFlowFileCount?: number;
  failing?: boolean;
}

interface Snapshot {
  nodeIdentifier: string;
  localQueuePartition?: Partition;
  rebalancingPartition?: Partition;
  remoteQueuePartitions: Partition[];
}

const EVERY = { every: 2000 };

const addressOf = ({ address, apiPort }: Node) => `${address}:${apiPort}`;

function Orders({ node, given }: { node: Node; given: () => void }) {
  const { nodeId, status } = node;
  const path = `/controller/cluster/nodes/${nodeId}`;
  const order = (status: string) => call("PUT", path, { node: { nodeId, status } }).finally(given);
  async function offload() {
    const consequence = "It stops its processors and hands its FlowFiles to the other nodes.";
    if (!(await confirm(`Offload ${addressOf(node)}?`, consequence, "Offload"))) return;
    if (status === "CONNECTED") await order("DISCONNECTING");
    // A primary node is disconnected only once its processors have stopped.
    while ((await get<{ node: Node }>(path)).node.status === "DISCONNECTING") await pause(300);
    await order("OFFLOADING");
  }
  async function remove() {
    const consequence = "FlowFiles that it still holds stay in its data directory.";
    if (await confirm(`Remove ${addressOf(node)}?`, consequence, "Remove")) await call("DELETE", path).finally(given);
  }
  const isOut = status === "DISCONNECTED" || status === "OFFLOADED";
  return (
    <div className="actions">
      {isOut && <Button run={() => order("CONNECTING")}>Connect</Button>}
      {status === "CONNECTED" && <Button run={() => order("DISCONNECTING")}>Disconnect</Button>}
      {(status === "CONNECTED" || status === "DISCONNECTED") && <Button run={offload}>Offload</Button>}
      {isOut && <Button run={remove}>Remove</Button>}
    </div>
  );
}

function Held({ partition }: { partition?: Partition }) {
  return (
    <span className={partition?.failing ? "problem" : undefined}>
      {count(partition?.totalFlowFileCount)}
      {!!partition?.inDoubtFlowFileCount && `, ${count(partition.inDoubtFlowFileCount)} in doubt`}
      {partition?.failing && ", cannot be sent"}
    </span>
  );
}

function Partitions({ connection: { id, component }, nodes }: { connection: Entity; nodes: Node[] }) {
  const answer = useAnswer(id, () => get<{ nodeSnapshots: Snapshot[] }>(`/flowfile-queues/${id}/diagnostics`), EVERY);
  const title = `${component.source?.name || "Funnel"} → ${component.destination?.name || "Funnel"}`;
  const row = (holder: Node, held: Snapshot) => [
    addressOf(holder),
    ...nodes.map(({ nodeId }) => {
      const remote = held.remoteQueuePartitions.find((it) => it.nodeIdentifier === nodeId);
      return <Held key={nodeId} partition={nodeId === holder.nodeId ? held.localQueuePartition : remote} />;
    }),
    <Held key="rebalancing" partition={held.rebalancingPartition} />,
  ];
  return (
    <section aria-label={title}>
      <h3>
        <a href={`#${component.parentGroupId}/${id}`}>{title}</a> · {inWords(component.loadBalanceStrategy ?? "")}
      </h3>
      <Await answer={answer}>
        {({ nodeSnapshots }) => (
          <Table
            head={["Held by", ...nodes.map((it) => `For ${addressOf(it)}`), "To be dealt"]}
            rows={nodes.flatMap((node) =>
              nodeSnapshots.filter((it) => it.nodeIdentifier === node.nodeId).map((it) => row(node, it)),
            )}
          />
        )}
      </Await>
    </section>
  );
}

export function Cluster() {
  const answer = useAnswer(null, () => get<{ cluster: { nodes: Node[] } }>("/controller/cluster"), EVERY);
  const path = `/process-groups/${usePart(flow, (it) => it.id)}/connections?includeDescendantGroups=true`;
  const connections = useAnswer(path, () => get<{ connections: Entity[] }>(path)).value?.connections;
  const balanced = connections?.filter(
    ({ component }) => (component.loadBalanceStrategy ?? "DO_NOT_LOAD_BALANCE") !== "DO_NOT_LOAD_BALANCE",
  );
  const row = (node: Node) => [
    <div key="name" className="stack">
      <b>{addressOf(node)}</b>
      <small>{node.roles.join(", ")}</small>
      {node.events.map(({ message }) => (
        <small key={message} className="problem">
          {message}
        </small>
      ))}
    </div>,
    <span key="status" className={node.status === "CONNECTED" ? "chip good" : "chip"}>
      {inWords(node.status)}
    </span>,
    node.flowFilesQueued !== undefined && `${count(node.flowFilesQueued)} · ${bytes(node.bytesQueued)}`,
    node.activeThreadCount,
    <Orders key="orders" node={node} given={answer.again} />,
  ];
  return (
    <Await answer={answer}>
      {({ cluster: { nodes } }) => (
        <>
          <Table className="nodes" head={["Node", "Status", "Queued", "Threads", ""]} rows={nodes.map(row)} />
          {balanced?.map((it) => (
            <Partitions key={it.id} connection={it} nodes={nodes} />
          ))}
          {balanced?.length === 0 && <p className="nothing">No queue in this group is load-balanced.</p>}
        </>
      )}
    </Await>
  );
}
