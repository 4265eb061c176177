import { get } from "./client";
import type { ProvenanceEvent } from "./types";

/** In a cluster, each node numbers its own events. */
export type EventAddress = Pick<ProvenanceEvent, "eventId" | "clusterNodeId">;

export const onNode = (node?: string) => (node ? `?clusterNodeId=${node}` : "");

export function contentPath({ eventId, clusterNodeId }: EventAddress, side: "input" | "output"): string {
  return `/provenance-events/${eventId}/content/${side}${onNode(clusterNodeId)}`;
}

export async function fetchEvent({ eventId, clusterNodeId }: EventAddress): Promise<ProvenanceEvent> {
  const path = `/provenance-events/${eventId}${onNode(clusterNodeId)}`;
  return (await get<{ provenanceEvent: ProvenanceEvent }>(path)).provenanceEvent;
}
