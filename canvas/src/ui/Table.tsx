import type { ReactNode } from "react";

interface Props {
  head?: string[];
  rows: ReactNode[][];
  /** What is said when there are no rows. */
  empty?: string;
  className?: string;
}

export function Table({ head, rows, empty, className }: Props) {
  if (rows.length === 0) return <p className="nothing">{empty}</p>;
  return (
    <table className={className}>
      {head && (
        <thead>
          <tr>
            {[...head.entries()].map(([column, name]) => (
              <th key={column}>{name}</th>
            ))}
          </tr>
        </thead>
      )}
      <tbody>
        {[...rows.entries()].map(([row, cells]) => (
          <tr key={row}>
            {[...cells.entries()].map(([column, cell]) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
