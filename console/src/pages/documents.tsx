// What there is to edit, and the examples to start from.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, path, withQuery } from "../api";
import { counted } from "../format";
import { ownDrafts } from "../kept";
import { useLoad } from "../load";
import type { Documents } from "../schema";
import { useRuleNames } from "../parts/filter";
import { Badge, Empty, Heading, Section, Show } from "../parts/states";
import { Table } from "../parts/table";

const SHOWN = 10;

export function DocumentList(): VNode {
  const loaded = useLoad(() => get<Documents>("documents"), []);
  const running = useRuleNames();
  const [isWhole, setWhole] = useState(false);
  return (
    <>
      <Heading title="Edit rules">
        <a class="button primary" href="#/edit/blank">
          Start with a plain rule
        </a>
      </Heading>
      <Drafts />
      <Section title="Your rules">
        <Show loaded={loaded}>
          {({ items }) =>
            items.length ? (
              <>
                <Table
                  rows={isWhole ? items : items.slice(0, SHOWN)}
                  id={(it) => it.graph}
                  columns={{
                    Document: ({ graph, name, isFile }) => (
                      <a href={withQuery("#/edit/saved", { graph })}>{isFile ? name : graph}</a>
                    ),
                    "Kept in": ({ isFile }) => (isFile ? "A file, read-only here" : "The server"),
                  }}
                />
                {!isWhole && items.length > SHOWN && (
                  <p class="tools pager">
                    <button onClick={() => setWhole(true)}>
                      Show all {counted(items.length, "document")}
                    </button>
                  </p>
                )}
              </>
            ) : (
              <Empty>There are none yet. Pick an example below, try it, and save it.</Empty>
            )
          }
        </Show>
      </Section>
      <Section title="Start from an example">
        <div class="cards">
          {EXAMPLES.map(({ id, title, about, rules }) => {
            // Two rules cannot have one name.
            const twin = rules.findLast((name) => running.includes(name));
            return (
              <a class="tile" href={twin ? path`#/rules/${twin}` : path`#/edit/${id}`}>
                <b>
                  {title} {twin && <Badge tone="good">{twin} is loaded</Badge>}
                </b>
                <span class="muted">{about}</span>
              </a>
            );
          })}
        </div>
      </Section>
    </>
  );
}

function Drafts(): VNode | null {
  const drafts = ownDrafts();
  if (!drafts.length) return null;
  return (
    <Section title="Not saved">
      <Table
        rows={drafts}
        id={({ href }) => href}
        columns={{ Draft: ({ href, graph }) => <a href={href}>{graph || "Without a name"}</a> }}
      />
    </Section>
  );
}
