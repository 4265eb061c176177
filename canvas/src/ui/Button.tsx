import { type ComponentProps, useState } from "react";
import { complain } from "../state/screen";
import { Icon, type IconName } from "./Icon";

interface Props extends Omit<ComponentProps<"button">, "onClick"> {
  icon?: IconName;
  /** The name of a button that shows only its icon. */
  label?: string;
  /** While it works, the button takes no second click. If it fails, that is shown. */
  run?: () => unknown;
}

export function Button({ icon, label, run, children, ...rest }: Props) {
  const [isBusy, setBusy] = useState(false);
  async function click() {
    if (isBusy) return;
    setBusy(true);
    try {
      await run?.();
    } catch (error) {
      complain(error);
    }
    setBusy(false);
  }
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      aria-busy={isBusy}
      data-bare={!children || undefined}
      onClick={run && click}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
