import { type ReactNode, useState } from "react";

/** A tab whose content is false is left out. */
export function Tabs({ tabs, first }: { tabs: Record<string, ReactNode>; first?: string }) {
  const [wanted = "", setWanted] = useState(first);
  const names = Object.keys(tabs).filter((name) => tabs[name]);
  const shown = names.includes(wanted) ? wanted : (names[0] ?? "");
  return (
    <>
      <div role="tablist" hidden={names.length < 2}>
        {names.map((name) => (
          <button key={name} type="button" role="tab" aria-selected={name === shown} onClick={() => setWanted(name)}>
            {name}
          </button>
        ))}
      </div>
      <div role="tabpanel" key={shown}>
        {tabs[shown]}
      </div>
    </>
  );
}
