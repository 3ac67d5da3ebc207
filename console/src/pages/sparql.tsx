// Queries with their results, and updates with what they fired.

import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { get, path, request } from "../api";
import { counted, number } from "../format";
import { LIVE, useKept, useLoad } from "../load";
import type { Page } from "../model";
import type { Firing, Row } from "../schema";
import { Form } from "../parts/acts";
import { Code } from "../parts/code";
import { Empty, Heading, Notice, Section, Show } from "../parts/states";
import { Table } from "../parts/table";
import { TermText, Text } from "../parts/values";
import { useSession } from "../session";
import { FiringRows } from "./firings";

const [MOST_BYTES, MOST_ROWS, MOST_FIRINGS] = [10_000_000, 500, 50];
/** For how many rounds firings are looked for, since a condition may take a while. */
const ROUNDS = 10;

type Results = { head: { vars?: string[] }; boolean?: boolean; results?: { bindings: Row[] } };

function isUpdate(text: string): boolean {
  const words = text.replace(/<[^\s<>]*>|#.*/g, " ").replace(/\b(PREFIX\s*[^\s:]*:|BASE\b)/gi, " ");
  return /^\s*(INSERT|DELETE|WITH|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY)/i.test(words);
}

function post(target: string, kind: string, body: string): Promise<Response> {
  const accept = "application/sparql-results+json, text/turtle;q=0.9, */*;q=0.1";
  const headers = { "content-type": `application/sparql-${kind}`, accept };
  return request(target, { method: "POST", headers, body });
}

/** Stops reading an answer that is too large for a page. */
function textOf(response: Response): Promise<string> {
  let size = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      if ((size += chunk.length) > MOST_BYTES) throw new Error();
      next.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(meter)).text().catch(() => {
    const cause = size > MOST_BYTES ? `is over ${MOST_BYTES / 1e6} MB` : "was cut off";
    throw new Error(`The answer ${cause}. Add a LIMIT.`);
  });
}

export function Sparql(): VNode {
  const { dataset, prefixes, rights } = useSession();
  const declared = Object.entries(prefixes)
    .slice(0, 8)
    .map(([name, iri]) => `PREFIX ${name}: <${iri}>\n`);
  const [text, keep] = useKept(
    "sparql",
    `${declared.join("")}\nSELECT * { ?s ?p ?o } LIMIT 10\n`.trimStart(),
  );
  const [outcome, setOutcome] = useState<VNode>();
  const seesFirings = rights.includes("rules");
  const own = path`../${dataset}`;
  const [target, setTarget] = useState(own);
  const run = async (): Promise<undefined> => {
    setOutcome(undefined);
    if (!isUpdate(text)) {
      const response = await post(`${target}/sparql`, "query", text);
      const isJson = response.headers.get("content-type")?.includes("json");
      const body = await textOf(response);
      setOutcome(isJson ? <Answer {...(JSON.parse(body) as Results)} /> : <Graph text={body} />);
      return;
    }
    if (target !== own) throw new Error("Only the dataset takes updates here. Choose it below.");
    const latest =
      seesFirings && (await get<Page<Firing>>("firings", { order: "newest", limit: 1 }));
    const commit = (await post(`${own}/update`, "update", text)).headers.get("triplewire-commit");
    setOutcome(
      !commit ? (
        <Notice tone="plain">The update changed nothing, so nothing fired.</Notice>
      ) : latest ? (
        <Fired key={commit} commit={commit} after={latest.items[0] && latest.end} />
      ) : (
        <Notice tone="good">
          That was commit {commit}. To see what it fired, ask for the right rules.
        </Notice>
      ),
    );
  };
  const tools = (
    <>
      {seesFirings && (
        <select aria-label="On" onChange={(event) => setTarget(event.currentTarget.value)}>
          <option value={own}>The dataset</option>
          <option value="history">The history of firings</option>
          <option value="rules">The rules</option>
        </select>
      )}
      <span class="muted">Ctrl+Enter runs it. An update is for real, and shows what it fired.</span>
    </>
  );
  return (
    <>
      <Heading title="SPARQL" />
      <Form verb="Run" submit={run} tools={tools}>
        <Code label="Query or update" isLarge text={text} set={keep} />
      </Form>
      <div aria-live="polite">{outcome}</div>
    </>
  );
}

function Graph({ text }: { text: string }): VNode {
  return (
    <Section title="Graph">
      <pre>
        <Text text={text.trim() || "It is empty."} most={50_000} />
      </pre>
    </Section>
  );
}

function Answer({ head, boolean, results }: Results): VNode {
  if (!results) return <Section title={boolean ? "Yes" : "No"} />;
  const rows = results.bindings;
  const cell = (name: string) => (row: Row) => row[name] && <TermText term={row[name]} />;
  const columns = Object.fromEntries((head.vars ?? []).map((name) => [`?${name}`, cell(name)]));
  return (
    <Section title={counted(rows.length, "row")}>
      {rows.length ? (
        <Table rows={rows.slice(0, MOST_ROWS)} id={(_, at) => at} columns={columns} />
      ) : (
        <Empty>
          Nothing matches. Named graphs need <code>GRAPH ?g {"{ … }"}</code>, and{" "}
          <code>INSERT DATA {"{ … }"}</code> adds something.
        </Empty>
      )}
      {rows.length > MOST_ROWS && <p class="muted">The first {number(MOST_ROWS)} are shown.</p>}
    </Section>
  );
}

function Fired({ commit, after }: { commit: string; after?: string }): VNode {
  const rounds = useRef(0);
  const load = async (): Promise<Firing[]> => {
    const found: Firing[] = [];
    let cursor: string | null | undefined = after;
    do {
      const page: Page<Firing> = await get("firings", {
        commit,
        after: cursor,
        limit: MOST_FIRINGS + 1,
      });
      found.push(...page.items);
      cursor = page.next;
    } while (cursor && found.length <= MOST_FIRINGS);
    rounds.current += 1;
    return found;
  };
  return (
    <Section title={`What commit ${commit} fired`}>
      <Show loaded={useLoad(load, [], rounds.current < ROUNDS ? LIVE : undefined)}>
        {(found) => (
          <>
            {found.length ? (
              <FiringRows firings={found.slice(0, MOST_FIRINGS)} />
            ) : (
              <Empty>
                No rule fired. <a href="#/rules">Open a rule</a> to see why not. A match whose query
                failed is a <a href="#/deliveries/dead">dead letter</a>.
              </Empty>
            )}
            {found.length > MOST_FIRINGS && (
              <p class="muted">
                These are the first {MOST_FIRINGS}. <a href="#/firings">See all firings</a>
              </p>
            )}
          </>
        )}
      </Show>
    </Section>
  );
}
