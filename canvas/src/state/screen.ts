/** What is open, chosen or announced. */

import type { ReactNode } from "react";
import { Store } from "./store";

export type Panel = "Services" | "Parameters" | "Provenance" | "Bulletins" | "Cluster" | { inspect: string };

export const panel = new Store<Panel | null>(null);
export const dialog = new Store<ReactNode>(null);
export const selection = new Store<ReadonlySet<string>>(new Set());
export const notice = new Store<{ text: string; tone: "bad" | "good" } | null>(null);

export const closeDialog = () => dialog.set(null);

export const announce = (text: string) => notice.set({ text, tone: "good" });

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const complain = (error: unknown) => notice.set({ text: messageOf(error), tone: "bad" });
