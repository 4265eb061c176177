interface Control<T> {
  label: string;
  value: T;
  set: (value: T) => void;
}

export function Check({ label, value, set }: Control<boolean>) {
  return (
    <label className="check">
      <input type="checkbox" checked={value} onChange={(event) => set(event.target.checked)} />
      {label}
    </label>
  );
}

export const toggled = (list: string[], name: string, isIn: boolean) => [
  ...list.filter((it) => it !== name),
  ...(isIn ? [name] : []),
];

interface ChecksProps extends Control<string[]> {
  among: string[];
  show?: (name: string) => string;
}

/** The value has the names in the order in which they were ticked. */
export function Checks({ label, among, show = (name) => name, value, set }: ChecksProps) {
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      {[...new Set([...among, ...value])].map((name) => (
        <Check
          key={name}
          label={show(name)}
          value={value.includes(name)}
          set={(isIn) => set(toggled(value, name, isIn))}
        />
      ))}
    </fieldset>
  );
}
