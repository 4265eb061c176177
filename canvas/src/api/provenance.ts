import { call, get } from "./client";
import type { ProvenanceEvent } from "./types";

/** In a cluster, each node numbers its own events. */
export type EventAddress = Pick<ProvenanceEvent, "eventId" | "clusterNodeId">;

export const onNode = (node?: string) => (node ? `?clusterNodeId=${node}` : "");

export function contentPath({ eventId, clusterNodeId }: EventAddress, side: "input" | "output"): string {
  return `/provenance-events/${eventId}/content/${side}${onNode(clusterNodeId)}`;
}

/** The newest first. */
export async function searchEvents(terms: Record<string, string>, maxResults: number): Promise<ProvenanceEvent[]> {
  const searchTerms = Object.fromEntries(Object.entries(terms).map(([field, value]) => [field, { value }]));
  const body = { provenance: { request: { searchTerms, summarize: true, maxResults } } };
  const answer = await call<{ provenance: { results: { provenanceEvents: ProvenanceEvent[] } } }>(
    "POST",
    "/provenance",
    body,
  );
  return answer.provenance.results.provenanceEvents;
}

export async function fetchEvent({ eventId, clusterNodeId }: EventAddress): Promise<ProvenanceEvent> {
  const path = `/provenance-events/${eventId}${onNode(clusterNodeId)}`;
  return (await get<{ provenanceEvent: ProvenanceEvent }>(path)).provenanceEvent;
}
