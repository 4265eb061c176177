const PATHS = {
  processor: "M6 6h12v12H6zM9 3v3M15 3v3M9 18v3M15 18v3M3 9h3M3 15h3M18 9h3M18 15h3",
  group: "M3 6h7l2 2h9v11H3z",
  input: "M3 12h11M10 8l4 4-4 4M14 4h6v16h-6",
  output: "M10 12h11M17 8l4 4-4 4M10 4H4v16h6",
  funnel: "M4 5h16l-6 8v6l-4-2v-4z",
  label: "M4 4h16v11l-5 5H4zM20 15h-5v5M8 9h8",
  connect: "M5 19L19 5M11 5h8v8",
  start: "M7 4l13 8-13 8z",
  stop: "M6 6h12v12H6z",
  once: "M5 5l10 7-10 7zM19 5v14",
  disabled: "M12 4a8 8 0 100 16 8 8 0 000-16M6.500 17.500l11-11",
  invalid: "M12 4l9 16H3zM12 10v4M12 17v.1",
  waiting: "M12 4a8 8 0 100 16 8 8 0 000-16M12 8v4l3 2",
  service: "M13 3L5 14h6l-1 7 8-11h-6z",
  settings: "M4 7h9M17 7h3M4 17h3M11 17h9M15 4v6M9 14v6",
  delete: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  empty: "M4 6h16M4 12h8M4 18h6M15 14l6 6M21 14l-6 6",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 010 10h-3",
  redo: "M16 5l4 4-4 4M20 9H10a5 5 0 000 10h3",
  layout: "M9 3h6v5H9zM3 16h6v5H3zM15 16h6v5h-6zM12 8v4M6 16v-4h12v4",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  download: "M12 4v12M7 11l5 5 5-5M4 16v4h16v-4",
  search: "M11 4a7 7 0 100 14 7 7 0 000-14M16 16l5 5",
  up: "M12 20V5M6 11l6-6 6 6",
  theme: "M20 14A8 8 0 1110 4a7 7 0 0010 10z",
  help: "M9 9a3 3 0 115 2.200c-1.200.9-2 1.500-2 3M12 18v.1",
  close: "M6 6l12 12M18 6L6 18",
  add: "M12 5v14M5 12h14",
  refresh: "M19 12a7 7 0 11-2-5l2 2M19 4v5h-5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
