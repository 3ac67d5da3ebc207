// Rows of data. At phone width each becomes a card.

import type { ComponentChildren, VNode } from "preact";

type Props<T> = {
  rows: T[];
  id: (row: T, index: number) => string | number;
  /** By their titles. One that starts with # has numbers, and one with _ is not shown. */
  columns: Record<string, (row: T) => ComponentChildren>;
};

export function Table<T>({ rows, id, columns }: Props<T>): VNode {
  const parts = Object.entries(columns).map(([key, cell]) => {
    const kind = { "#": "number", _: "acts" }[key.charAt(0)];
    return { title: kind ? key.slice(1) : key, kind, cell };
  });
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {parts.map(({ title, kind }) => (
              <th class={kind}>{kind === "acts" ? <span class="unseen">{title}</span> : title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={id(row, index)}>
              {parts.map(({ title, kind, cell }) => (
                <td class={kind} data-title={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
