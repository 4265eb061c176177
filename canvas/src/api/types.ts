/** The parts of NiFi's entities that the page reads. */

/** A component's place under /nifi-api. */
export type Kind =
  | "processors"
  | "process-groups"
  | "input-ports"
  | "output-ports"
  | "funnels"
  | "labels"
  | "connections"
  | "controller-services";

export interface Point {
  x: number;
  y: number;
}

export interface Revision {
  version: number;
  clientId?: string;
}

export interface Descriptor {
  name: string;
  description?: string;
  defaultValue?: string;
  required?: boolean;
  sensitive?: boolean;
  dynamic?: boolean;
  supportsEl?: boolean;
  identifiesControllerService?: string;
  allowableValues?: { allowableValue: { value: string; displayName: string; description?: string } }[];
  dependencies?: { propertyName: string; dependentValues?: string[] }[];
}

/** A service has these itself, and a processor under `config`. */
export interface Config {
  properties?: Record<string, string | null>;
  descriptors?: Record<string, Descriptor>;
  sensitiveDynamicPropertyNames?: string[];
  autoTerminatedRelationships?: string[];
  retriedRelationships?: string[];
  comments?: string;
}

export interface End {
  id: string;
  groupId: string;
  type: string;
  name?: string;
}

export interface Bundle {
  group: string;
  artifact: string;
  version: string;
}

export interface Component extends Config {
  id: string;
  parentGroupId: string;
  name?: string;
  position?: Point;
  type?: string;
  bundle?: Bundle;
  state?: string;
  physicalState?: string;
  inputRequirement?: string;
  validationErrors?: string[];
  extensionMissing?: boolean;
  persistsState?: boolean;
  config?: Config;
  relationships?: { name: string; description: string }[];
  referencingComponents?: Reference[];
  style?: Record<string, string>;
  label?: string;
  width?: number;
  height?: number;
  source?: End;
  destination?: End;
  selectedRelationships?: string[];
  availableRelationships?: string[];
  prioritizers?: string[];
  loadBalanceStrategy?: string;
  bends?: Point[];
  labelIndex?: number;
  runningCount?: number;
  stoppedCount?: number;
  invalidCount?: number;
  disabledCount?: number;
}

export interface Reference {
  id: string;
  component: {
    name: string;
    groupId: string;
    state: string;
    referenceType: "Processor" | "ControllerService";
    referencingComponents?: Reference[];
  };
}

export interface Bulletin {
  id: number;
  sourceId: string;
  groupId?: string;
  timestampIso: string;
  bulletin: { level: string; message: string; sourceName: string };
}

export interface Entity {
  /** The page adds this. */
  kind: Kind;
  id: string;
  revision: Revision;
  component: Component;
}

export interface DocumentedType {
  type: string;
  bundle: Bundle;
  description?: string;
}

export interface ComponentTotals {
  id: string;
  runStatus: string;
  filesIn: number;
  bytesIn: number;
  filesOut: number;
  bytesOut: number;
  busyMillis: number;
  queued: number;
  bulletin?: [id: number, firstLine: string];
}

export interface ConnectionTotals {
  id: string;
  filesIn: number;
  queued: number;
  queuedBytes: number;
  fill: number;
}

export interface Totals {
  time: number;
  version: string;
  bottleneck: string | null;
  components: ComponentTotals[];
  connections: ConnectionTotals[];
}

export interface ProvenanceEvent {
  eventId: number;
  clusterNodeId?: string;
  eventType: string;
  eventTimestamp: string;
  flowFileUuid: string;
  fileSizeBytes: number;
  componentName: string;
  relationship?: string;
  transitUri?: string;
  details?: string;
  attributes?: { name: string; value?: string | null; previousValue?: string | null }[];
  childUuids?: string[];
  contentEqual?: boolean;
  inputContentAvailable?: boolean;
  inputContentClaimFileSizeBytes?: number;
  outputContentAvailable?: boolean;
  replayAvailable?: boolean;
}
