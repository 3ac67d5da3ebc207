// The views, and the graph that each keeps current.

import type { VNode } from "preact";
import { get, path, request } from "../api";
import { counted } from "../format";
import { LIVE, useLoad } from "../load";
import type { Row, Rules } from "../schema";
import { Empty, Heading, Section, Show } from "../parts/states";
import { Table } from "../parts/table";
import { RuleLink, TermText } from "../parts/values";
import { useSession } from "../session";
import { Rows, type Results } from "./results";
import { LastError, State } from "./rule-list";

const SHOWN_TRIPLES = 100;

export function ViewsPage(): VNode {
  return (
    <>
      <Heading title="Views" />
      <Show loaded={useLoad(() => get<Rules>("rules"), [], 2 * LIVE)}>
        {({ items }) => {
          const views = items.filter(({ kind }) => kind === "View");
          return views.length ? (
            <Table
              rows={views}
              id={({ name }) => name}
              columns={{
                View: ({ name }) => <RuleLink name={name} />,
                Graph: ({ into = "" }) => <TermText term={{ type: "uri", value: into }} />,
                State: (view) => <State rule={view} />,
                "Last error": (view) => <LastError rule={view} />,
              }}
            />
          ) : (
            <Empty>
              There are no views. An <code>ev:View</code> keeps the result of a CONSTRUCT in a
              graph, and changes it together with the data. <a href="#/edit">Write one</a>
            </Empty>
          );
        }}
      </Show>
    </>
  );
}

export function ViewGraph({ graph }: { graph: string }): VNode {
  const { dataset, rights } = useSession();
  if (!rights.includes("read")) return <Empty>To see its graph, ask for the right read.</Empty>;
  return <Triples target={path`../${dataset}/sparql`} graph={graph} />;
}

function Triples({ target, graph }: { target: string; graph: string }): VNode {
  const load = async (): Promise<Row[]> => {
    const response = await request(target, {
      method: "POST",
      headers: { accept: "application/sparql-results+json" },
      body: new URLSearchParams({
        query: `SELECT * { ?s ?p ?o } LIMIT ${SHOWN_TRIPLES + 1}`,
        "default-graph-uri": graph,
      }),
    });
    return ((await response.json()) as Results).results?.bindings ?? [];
  };
  const tools = <TermText term={{ type: "uri", value: graph }} />;
  return (
    <Section title="Its graph" tools={tools}>
      <Show loaded={useLoad(load, [graph], 2 * LIVE)}>
        {(rows) =>
          rows.length ? (
            <>
              <Rows names={["s", "p", "o"]} rows={rows.slice(0, SHOWN_TRIPLES)} />
              {rows.length > SHOWN_TRIPLES && (
                <p class="muted">
                  These are {counted(SHOWN_TRIPLES, "triple")} of more.{" "}
                  <a href="#/sparql">Query the graph</a> for the others.
                </p>
              )}
            </>
          ) : (
            <Empty>It is empty.</Empty>
          )
        }
      </Show>
    </Section>
  );
}
