import { type DragEvent, useEffect } from "react";
import { get, logOut, token } from "./api/client";
import { nameOf } from "./api/entities";
import { ADDING, available, CommandButton, GENERAL, pressKey, subjects } from "./commands";
import { done, undone } from "./edit/history";
import { offerImport } from "./edit/Import";
import { Canvas } from "./graph/Canvas";
import { toCanvas } from "./graph/view";
import { PAGES, Panel } from "./panels/Panel";
import { flow, followAddress } from "./state/flow";
import { activities, reachable, watch } from "./state/live";
import { dialog, notice, panel, selection } from "./state/screen";
import { usePart, useWhole } from "./state/store";
import { useAnswer } from "./ui/answer";
import { Button } from "./ui/Button";
import { Counts } from "./ui/Status";

const NOTICE_MILLIS = { good: 3000, bad: 12_000 };

function TopBar() {
  const [{ id, trail, items }, opened] = [useWhole(flow), useWhole(panel)];
  const troubled = usePart(activities, (all) => [...all.values()].filter((it) => it.bulletin).length);
  const summary = useAnswer(null, () => get<{ clusterSummary: { clustered: boolean } }>("/flow/cluster/summary")).value;
  const pages = (Object.keys(PAGES) as (keyof typeof PAGES)[]).filter(
    (it) => it !== "Cluster" || summary?.clusterSummary.clustered,
  );
  const group = items.get(id)?.component;
  return (
    <header className="top">
      <img src="icon.svg" alt="" />
      <nav aria-label="Groups">
        {trail.map((it) => (
          <a key={it.id} href={`#${it.id}`} aria-current={it.id === id ? "page" : undefined}>
            {it.name}
          </a>
        ))}
      </nav>
      {group && <Counts group={group} />}
      <Button className="search" icon="search" run={GENERAL.search.run}>
        Search <kbd>/</kbd>
      </Button>
      {pages.map((page) => (
        <Button key={page} aria-pressed={opened === page} run={() => panel.set(opened === page ? null : page)}>
          {page}
          {page === "Bulletins" && troubled > 0 && <span className="chip bad">{troubled}</span>}
        </Button>
      ))}
      <CommandButton command={GENERAL.theme} />
      <CommandButton command={GENERAL.help} />
      {token.value && <Button icon="output" label="Log out" run={logOut} />}
    </header>
  );
}

function Tools() {
  const [canUndo, canRedo] = [usePart(done, (it) => it.length > 0), usePart(undone, (it) => it.length > 0)];
  const [{ size }, opened] = [useWhole(selection), useWhole(panel)];
  useWhole(flow);
  const on = subjects();
  const [first] = on;
  return (
    <div className="tools">
      <div role="toolbar" aria-label="Add">
        {ADDING.map((command) => (
          <CommandButton key={command.name} command={command} named={command.isMain} />
        ))}
      </div>
      <div role="toolbar" aria-label="Canvas">
        <CommandButton command={GENERAL.undo} disabled={!canUndo} />
        <CommandButton command={GENERAL.redo} disabled={!canRedo} />
        <CommandButton command={GENERAL.arrange} />
        <CommandButton command={GENERAL.fit} />
      </div>
      {first && (!opened || typeof opened === "string") && (
        <div role="toolbar" aria-label="Operate">
          <small>{size === 0 ? "This group" : size === 1 ? nameOf(first) : `${size} selected`}</small>
          {available(on).map((command) => (
            <CommandButton key={command.name} command={command} on={on} named={command.isMain} />
          ))}
        </div>
      )}
    </div>
  );
}

/** As a popover, it shows above a dialog too. */
const raise = (element: HTMLElement | null) => element?.showPopover();

function Notice() {
  const shown = useWhole(notice);
  useEffect(() => {
    const timer = shown && setTimeout(() => notice.set(null), NOTICE_MILLIS[shown.tone]);
    return () => clearTimeout(timer ?? undefined);
  }, [shown]);
  return (
    shown && (
      <div key={shown.text} ref={raise} popover="manual" role="status" className={`notice ${shown.tone}`}>
        <span>{shown.text}</span>
        <Button icon="close" label="Dismiss" run={() => notice.set(null)} />
      </div>
    )
  );
}

function drop(event: DragEvent): void {
  event.preventDefault();
  offerImport(event.dataTransfer.files[0], toCanvas({ x: event.clientX, y: event.clientY }));
}

export function Workspace() {
  const [group, isReachable] = [usePart(flow, (it) => it.id), useWhole(reachable)];
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    addEventListener("hashchange", followAddress, { signal });
    addEventListener("keydown", pressKey, { signal });
    followAddress().then(() => watch(signal));
    return () => controller.abort();
  }, []);
  return (
    <>
      <TopBar />
      <main onDragOver={(event) => event.preventDefault()} onDrop={drop}>
        <div className="stage">
          <Tools />
          {group && <Canvas key={group} />}
          {!isReachable && (
            <p className="offline" role="alert">
              The server does not answer. These figures are old.
            </p>
          )}
        </div>
        <Panel />
      </main>
      {useWhole(dialog)}
      <Notice />
    </>
  );
}
