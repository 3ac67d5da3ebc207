// Rows of data. At phone width each becomes a card.

import type { ComponentChildren, VNode } from "preact";
import { get, type Query } from "../api";
import { useLoad, type Loaded } from "../load";
import type { Page } from "../model";
import { useParameter } from "../session";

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

type Paged<P> = { loaded: Loaded<P>; isFirst: boolean; pager: ComponentChildren };

/** A list of the API, a page at a time. The address keeps the way to the page, in the parameter `name`. */
export function usePages<P extends Page<unknown>>(
  target: string,
  query: Query,
  every?: number,
  name = "after",
): Paged<P> {
  const [way, setWay] = useParameter(name);
  const cursors = way ? way.split("_") : [];
  const setCursors = (all: string[]): void => setWay(all.join("_"));
  const after = cursors.at(-1);
  const load = (): Promise<P> => get(target, { limit: 25, ...query, after });
  const loaded = useLoad(load, [target, query, after], every);
  const next = loaded.data?.next;
  const pager = (next ?? after) && (
    <div class="tools pager">
      <button aria-disabled={!after} onClick={() => setCursors(cursors.slice(0, -1))}>
        Previous
      </button>
      <span class="muted">Page {cursors.length + 1}</span>
      <button aria-disabled={!next} onClick={() => next && setCursors([...cursors, next])}>
        Next
      </button>
    </div>
  );
  return { loaded, isFirst: !after, pager };
}
