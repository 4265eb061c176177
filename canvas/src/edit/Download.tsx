import { useState } from "react";
import { get, save } from "../api/client";
import { nameOf, pathOf } from "../api/entities";
import type { Entity } from "../api/types";
import { Check } from "../forms/controls";
import { closeDialog } from "../state/screen";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { act } from "./history";
import { isActive, setServices, setState, untilStopped } from "./running";

export function Download({ group }: { group: Entity }) {
  const [withState, setWithState] = useState(false);
  const [withServices, setWithServices] = useState(true);
  const own = `/flow${pathOf(group)}/controller-services?includeAncestorGroups=false&includeDescendantGroups=true`;
  const services = useAnswer(own, () => get<{ controllerServices: Entity[] }>(own)).value?.controllerServices;
  const mustStop = withState && (!!group.component.runningCount || services?.some(isActive));
  async function download() {
    if (mustStop) await setState(group, "STOPPED");
    if (withState) await untilStopped(group.id);
    if (mustStop) await setServices(group.id, "DISABLED");
    const query = `includeComponentState=${withState}&includeReferencedServices=${withServices}`;
    await save(`${pathOf(group)}/download?${query}`, `${nameOf(group)}.json`);
    closeDialog();
  }
  return (
    <Dialog title={`Download ${nameOf(group)}`}>
      <Check label="With the services that it uses from outer groups" value={withServices} set={setWithServices} />
      <Check label="With its components' state" value={withState} set={setWithState} />
      {mustStop && (
        <p className="message">State is read at rest, so the group's processors and services will be stopped.</p>
      )}
      <footer>
        <small>Sensitive values and queued FlowFiles stay here.</small>
        <Button className="primary" disabled={!services} run={() => act(download)}>
          {mustStop ? "Stop and download" : "Download"}
        </Button>
      </footer>
    </Dialog>
  );
}
