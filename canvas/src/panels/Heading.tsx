import type { ReactNode } from "react";
import { panel } from "../state/screen";
import { Button } from "../ui/Button";

export function Heading({ title, subtitle, children }: { title: string; subtitle?: string; children?: ReactNode }) {
  return (
    <header>
      {children}
      <div>
        <h2>{title}</h2>
        <small>{subtitle}</small>
      </div>
      <Button icon="close" label="Close the panel" run={() => panel.set(null)} />
    </header>
  );
}
