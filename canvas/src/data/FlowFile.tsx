import { get, Refusal } from "../api/client";
import { contentPath, type EventAddress, fetchEvent, onNode, searchEvents } from "../api/provenance";
import { announce, dialog } from "../state/screen";
import { Dialog } from "../ui/Dialog";
import { Table } from "../ui/Table";
import { Tabs } from "../ui/Tabs";
import { Content } from "./Content";
import { Lineage } from "./Lineage";

function show(uuid: string, attributes: Record<string, string>, content: string | undefined): void {
  const filename = attributes.filename ?? uuid;
  const rows = Object.entries(attributes).toSorted(([a], [b]) => a.localeCompare(b));
  const tabs = {
    FlowFile: (
      <div className="halves">
        <section aria-label="Attributes">
          <Table className="pairs" head={["Attribute", "Value"]} rows={rows} />
        </section>
        {content ? (
          <Content path={content} filename={filename} />
        ) : (
          <p className="nothing">Its content is no longer kept.</p>
        )}
      </div>
    ),
    Lineage: <Lineage uuid={uuid} />,
  };
  dialog.set(
    <Dialog title={filename} className="viewer">
      <Tabs tabs={tabs} />
    </Dialog>,
  );
}

/** In a cluster, `node` is where it is. */
export async function showQueued(connection: string, uuid: string, node?: string): Promise<void> {
  const [path, query] = [`/flowfile-queues/${connection}/flowfiles/${uuid}`, onNode(node)];
  try {
    const { flowFile } = await get<{ flowFile: { attributes: Record<string, string> } }>(path + query);
    show(uuid, flowFile.attributes, `${path}/content${query}`);
  } catch (error) {
    const hasLeft = error instanceof Refusal && error.status === 404;
    const [latest] = hasLeft ? await searchEvents({ FlowFileUUID: uuid }, 1) : [];
    if (!latest) throw error;
    await showEvent(latest);
    announce("It has left the queue. This is how it was last seen");
  }
}

export async function showEvent(address: EventAddress): Promise<void> {
  const event = await fetchEvent(address);
  const attributes = event.attributes?.flatMap(({ name, value }) => (value == null ? [] : [[name, value]])) ?? [];
  show(
    event.flowFileUuid,
    Object.fromEntries(attributes),
    event.outputContentAvailable ? contentPath(event, "output") : undefined,
  );
}
