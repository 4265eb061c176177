import type { Component, Entity } from "../api/types";
import type { Activity } from "../state/live";
import { Icon, type IconName } from "./Icon";

const ICONS: Record<string, IconName> = {
  running: "start",
  enabled: "service",
  stopped: "stop",
  stopping: "waiting",
  enabling: "waiting",
  invalid: "invalid",
  disabled: "disabled",
};

/** In lower case. A group is running if anything in it is. */
export function statusOf({ kind, component }: Entity, activity?: Activity): string {
  if (kind === "process-groups")
    return component.runningCount ? "running" : component.invalidCount ? "invalid" : "stopped";
  if (activity?.status) return activity.status.toLowerCase();
  const isIdle = kind === "controller-services" ? component.state !== "ENABLED" : component.state !== "DISABLED";
  return isIdle && component.validationErrors ? "invalid" : (component.state?.toLowerCase() ?? "");
}

export function Status({ status }: { status: string }) {
  return (
    <span className={`status ${status}`} role="img" aria-label={status} title={status}>
      <Icon name={ICONS[status] ?? "waiting"} />
    </span>
  );
}

export function Counts({ group }: { group: Component }) {
  const { runningCount: running, stoppedCount: stopped, invalidCount: invalid, disabledCount: disabled } = group;
  const counts = Object.entries({ running, stopped, invalid, disabled }).filter(([, count]) => count);
  return (
    <span className="counts">
      {counts.map(([status, count]) => (
        <span key={status}>
          <Status status={status} />
          {count}
        </span>
      ))}
    </span>
  );
}
