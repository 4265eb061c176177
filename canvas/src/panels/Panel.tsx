import { Events } from "../data/Events";
import { flow } from "../state/flow";
import { panel } from "../state/screen";
import { useWhole } from "../state/store";
import { Bulletins } from "./Bulletins";
import { Cluster } from "./Cluster";
import { Heading } from "./Heading";
import { Inspector } from "./Inspector";
import { Parameters } from "./Parameters";
import { Services } from "./Services";

export const PAGES = { Services, Parameters, Provenance: Events, Bulletins, Cluster };

/** What is open beside the canvas. */
export function Panel() {
  const [opened, { id, items }] = [useWhole(panel), useWhole(flow)];
  if (!opened) return null;
  if (typeof opened === "object") {
    const entity = items.get(opened.inspect);
    return entity && <Inspector key={entity.id} entity={entity} />;
  }
  const Page = PAGES[opened];
  return (
    <aside aria-label={opened} className={opened === "Cluster" ? "wide" : undefined}>
      <Heading title={opened} />
      <div className="page">
        <Page key={id} />
      </div>
    </aside>
  );
}
