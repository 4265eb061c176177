/** The settings that every component of a kind has. */

import { get } from "../api/client";
import { shortType } from "../api/entities";
import type { Kind } from "../api/types";
import { at } from "../edit/patch";
import { useAnswer } from "../ui/answer";
import { inWords } from "../ui/format";
import { Check, Checks } from "./controls";
import type { Form } from "./draft";

type Setting = [label: string, path: string, control?: "number" | "long" | "flag" | "color" | string[]];

const NAME: Setting = ["Name", "name"];
const COMMENTS: Setting = ["Comments", "comments", "long"];
const COLOUR: Setting = ["Colour", "style.background-color", "color"];
const LEVELS = ["DEBUG", "INFO", "WARN", "ERROR", "NONE"];
const PORT: Setting[] = [NAME, COMMENTS, ["Allow Site-to-Site", "allowRemoteAccess", "flag"]];

const SETTINGS: Record<Kind, Setting[]> = {
  processors: [
    NAME,
    ["Scheduling strategy", "config.schedulingStrategy", ["TIMER_DRIVEN", "CRON_DRIVEN"]],
    ["Run schedule", "config.schedulingPeriod"],
    ["Concurrent tasks", "config.concurrentlySchedulableTaskCount", "number"],
    ["Run duration in milliseconds", "config.runDurationMillis", "number"],
    ["Nodes that run it", "config.executionNode", ["ALL", "PRIMARY"]],
    ["Penalty duration", "config.penaltyDuration"],
    ["Yield duration", "config.yieldDuration"],
    ["Retry attempts", "config.retryCount", "number"],
    ["Between retries", "config.backoffMechanism", ["PENALIZE_FLOWFILE", "YIELD_PROCESSOR"]],
    ["Longest back-off", "config.maxBackoffPeriod"],
    ["Bulletin level", "config.bulletinLevel", LEVELS],
    COLOUR,
    ["Comments", "config.comments", "long"],
  ],
  "controller-services": [NAME, ["Bulletin level", "bulletinLevel", LEVELS], COMMENTS],
  connections: [
    NAME,
    ["Back pressure at FlowFiles", "backPressureObjectThreshold", "number"],
    ["Back pressure at size", "backPressureDataSizeThreshold"],
    ["FlowFile expiration", "flowFileExpiration"],
    [
      "Load balancing",
      "loadBalanceStrategy",
      ["DO_NOT_LOAD_BALANCE", "ROUND_ROBIN", "PARTITION_BY_ATTRIBUTE", "SINGLE_NODE"],
    ],
    ["Partitioning attribute", "loadBalancePartitionAttribute"],
    [
      "Compression between nodes",
      "loadBalanceCompression",
      ["DO_NOT_COMPRESS", "COMPRESS_ATTRIBUTES_ONLY", "COMPRESS_ATTRIBUTES_AND_CONTENT"],
    ],
  ],
  "process-groups": [
    NAME,
    COMMENTS,
    ["Execution engine", "executionEngine", ["INHERITED", "STANDARD", "STATELESS"]],
    ["Stateless tasks", "maxConcurrentTasks", "number"],
    ["Stateless time-out", "statelessFlowTimeout"],
    ["FlowFile concurrency", "flowfileConcurrency", ["UNBOUNDED", "SINGLE_FLOWFILE_PER_NODE", "SINGLE_BATCH_PER_NODE"]],
    ["Outbound policy", "flowfileOutboundPolicy", ["STREAM_WHEN_AVAILABLE", "BATCH_OUTPUT"]],
    ["Default back pressure at FlowFiles", "defaultBackPressureObjectThreshold", "number"],
    ["Default back pressure at size", "defaultBackPressureDataSizeThreshold"],
    ["Default FlowFile expiration", "defaultFlowFileExpiration"],
  ],
  "input-ports": PORT,
  "output-ports": [...PORT, ["Function", "portFunction", ["STANDARD", "FAILURE"]]],
  labels: [["Text", "label", "long"], ["Font size", "style.font-size"], COLOUR],
  funnels: [],
};

function Field({ form, setting: [label, dotted, control] }: { form: Form; setting: Setting }) {
  const path = dotted.split(".");
  const value = at(form.component, path);
  if (control === "flag") return <Check label={label} value={value === true} set={(it) => form.set(path, it)} />;
  const common = {
    id: dotted,
    value: String(value ?? (control === "color" ? "#ffffff" : "")),
    onChange: ({ target }: { target: { value: string } }) =>
      form.set(path, control === "number" ? Math.max(Math.trunc(Number(target.value)), 0) : target.value),
  };
  return (
    <label htmlFor={dotted} className={control === "long" || dotted === "name" ? "field whole" : "field"}>
      <span>{label}</span>
      {Array.isArray(control) && (
        <select {...common}>
          {[...new Set([...control, common.value])].map((it) => (
            <option key={it} value={it}>
              {inWords(it)}
            </option>
          ))}
        </select>
      )}
      {control === "long" && <textarea {...common} className="prose" />}
      {control !== "long" && !Array.isArray(control) && <input {...common} type={control} />}
    </label>
  );
}

function Routing({ form }: { form: Form }) {
  const { availableRelationships = [], selectedRelationships = [], prioritizers = [], source } = form.component;
  const known = useAnswer(null, () => get<{ prioritizerTypes: { type: string }[] }>("/flow/prioritizers")).value;
  const ranked = (type: string) =>
    (prioritizers.includes(type) ? `${prioritizers.indexOf(type) + 1}. ` : "") + shortType(type);
  return (
    <>
      {source?.type === "PROCESSOR" && (
        <Checks
          label="Relationships"
          among={availableRelationships}
          value={selectedRelationships}
          set={(it) => form.set(["selectedRelationships"], it)}
        />
      )}
      <Checks
        label="Prioritizers"
        among={known?.prioritizerTypes.map((it) => it.type) ?? []}
        show={ranked}
        value={prioritizers}
        set={(it) => form.set(["prioritizers"], it)}
      />
    </>
  );
}

export function Settings({ form }: { form: Form }) {
  const { kind, id } = form.entity;
  return (
    <fieldset className="settings" disabled={form.isLocked}>
      {SETTINGS[kind].map((setting) => (
        <Field key={setting[1]} form={form} setting={setting} />
      ))}
      {kind === "connections" && <Routing form={form} />}
      <small className="whole">
        Id <code>{id}</code>
      </small>
    </fieldset>
  );
}
