// The answer to a query: a table in pages or a graph, each of which can be downloaded.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../format";
import type { Row, Term } from "../schema";
import { Download } from "../parts/download";
import { Pager } from "../parts/pages";
import { Empty, Section } from "../parts/states";
import { Table } from "../parts/table";
import { TermText, Text } from "../parts/values";

/** How large an answer may be for a page. */
export const MOST_BYTES = 10_000_000;
const PAGE_ROWS = 100;

export type Results = {
  head: { vars?: string[] };
  boolean?: boolean;
  results?: { bindings: Row[] };
};

export function Graph({ text }: { text: string }): VNode {
  const tools = <Download label="Download Turtle" file="graph.ttl" text={() => text} />;
  return (
    <Section title="Graph" tools={tools}>
      <pre>
        <Text text={text.trim() || "It is empty."} most={50_000} />
      </pre>
    </Section>
  );
}

/** `json` is SPARQL's JSON results. */
export function Answer({ json }: { json: string }): VNode {
  const [{ head, boolean, results }] = useState(() => JSON.parse(json) as Results);
  if (!results) return <Section title={boolean ? "Yes" : "No"} />;
  const names = head.vars ?? [];
  const rows = results.bindings;
  const tools = (
    <div class="tools">
      <Download label="Download CSV" file="rows.csv" text={() => csv(names, rows)} />
      <Download label="Download JSON" file="rows.srj" text={() => json} />
    </div>
  );
  return (
    <Section title={counted(rows.length, "row")} tools={tools}>
      <Rows names={names} rows={rows} />
    </Section>
  );
}

export function Rows({ names, rows }: { names: string[]; rows: Row[] }): VNode {
  const [wanted, setPage] = useState(0);
  if (!rows.length) {
    return (
      <Empty>
        Nothing matches. Named graphs need <code>GRAPH ?g {"{ … }"}</code>, and{" "}
        <code>INSERT DATA {"{ … }"}</code> adds something.
      </Empty>
    );
  }
  const last = Math.ceil(rows.length / PAGE_ROWS) - 1;
  const page = Math.min(wanted, last);
  const shown = rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
  const cell = (name: string) => (row: Row) => row[name] && <TermText term={row[name]} />;
  const columns = Object.fromEntries(names.map((name) => [`?${name}`, cell(name)]));
  return (
    <>
      <Table rows={shown} id={(_, at) => page * PAGE_ROWS + at} columns={columns} />
      {last > 0 && <Pager page={page} pages={last + 1} hasNext={page < last} turnTo={setPage} />}
    </>
  );
}

function plain({ type, value }: Term): string {
  if (typeof value === "string") return type === "bnode" ? `_:${value}` : value;
  return `<<( ${[value.subject, value.predicate, value.object].map(plain).join(" ")} )>>`;
}

/** A text that a spreadsheet would take for a formula gets an apostrophe before it. */
function csv(names: string[], rows: Row[]): string {
  const cell = (text: string): string => {
    const isFormula = /^\s*[=+@-]|^[\t\r]/.test(text) && !/^[+-]?[\d.]+(e[+-]?\d+)?$/i.test(text);
    return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
  };
  const texts = rows.map((row) => names.map((name) => (row[name] ? plain(row[name]) : "")));
  // Without the byte order mark, Excel does not read UTF-8.
  return "\ufeff" + [names, ...texts].map((line) => `${line.map(cell).join()}\r\n`).join("");
}
