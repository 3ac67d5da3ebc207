// Queries with their results, and updates with what they fired.

import type { EditorView } from "@codemirror/view";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { get, path, request } from "../api";
import { useKept } from "../kept";
import { LIVE, useLoad } from "../load";
import type { Page } from "../model";
import type { Firing } from "../schema";
import { Form, isRepeated } from "../parts/acts";
import { Code, goTo } from "../parts/code";
import { Download } from "../parts/download";
import { Empty, Heading, Notice, Section, Show, type Children } from "../parts/states";
import { SessionContext, useSession } from "../session";
import { FiringRows } from "./firings";
import { watch } from "./live";
import { Answer, Graph, MOST_BYTES } from "./results";

const MOST_FIRINGS = 50;
/** For how many rounds firings are looked for, since a condition may take a while. */
const ROUNDS = 10;

function withoutComments(text: string): string {
  return text.replace(/(<[^\s<>]*>)|#.*/g, "$1");
}

function isUpdate(text: string): boolean {
  const prologue = /\b(PREFIX\s*[^\s:]*:|BASE)\s*<[^\s<>]*>|\bVERSION\s*["'][^"']*["']/gi;
  const words = withoutComments(text).replace(prologue, " ");
  return /^\s*(INSERT|DELETE|WITH|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY)/i.test(words);
}

function post(target: string, kind: string, body: string, signal?: AbortSignal): Promise<Response> {
  const accept = "application/sparql-results+json, text/turtle;q=0.9, */*;q=0.1";
  const headers = { "content-type": `application/sparql-${kind}`, accept };
  return request(target, { method: "POST", headers, body, signal });
}

/** Gives nothing for an answer that is too large for a page, and stops reading it. */
function textOf(response: Response): Promise<string | undefined> {
  let size = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      if ((size += chunk.length) > MOST_BYTES) throw new Error();
      next.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(meter)).text().catch(() => {
    if (size > MOST_BYTES) return undefined;
    throw new Error("The answer was cut off. Add a LIMIT.");
  });
}

async function runQuery(target: string, text: string, signal: AbortSignal): Promise<VNode> {
  const response = await post(target, "query", text, signal);
  const isJson = response.headers.get("content-type")?.includes("json");
  const partial = response.headers.get("triplewire-partial")?.replace(", ", " and ");
  const body = await textOf(response);
  const whole = async (): Promise<Blob> => (await post(target, "query", text)).blob();
  return (
    <>
      {partial && (
        <Notice tone="warn">
          This covers only a part of the {partial}. See the settings max-history and keep-firings.
        </Notice>
      )}
      {body === undefined ? (
        <Notice tone="warn">
          <p>The answer is over {MOST_BYTES / 1e6} MB, which is too much to show.</p>
          <Download label="Download it" file={isJson ? "rows.srj" : "graph.ttl"} text={whole} />
        </Notice>
      ) : isJson ? (
        <Answer json={body} />
      ) : (
        <Graph text={body} />
      )}
    </>
  );
}

/** As Triplewire and Jena, Oxigraph, RDFLib and Virtuoso say it. */
function placeOf(error: string): { line: number; column: number } | undefined {
  const forms = [
    /\bline (\d+), column (\d+)/i,
    /\bat (\d+):(\d+)/,
    /\bline:(\d+), col:(\d+)/,
    /\bline (\d+):/,
  ];
  const [, line, column = 1] =
    forms
      .map((form) => form.exec(error))
      .find(Boolean)
      ?.map(Number) ?? [];
  return line ? { line, column } : undefined;
}

async function runUpdate(target: string, text: string, seesFirings: boolean): Promise<VNode> {
  const latest = seesFirings && (await get<Page<Firing>>("firings", { order: "newest", limit: 1 }));
  const commit = (await post(`${target}/update`, "update", text)).headers.get("triplewire-commit");
  if (!commit) return <Notice tone="plain">The update changed nothing, so nothing fired.</Notice>;
  if (latest) return <Fired commit={commit} after={latest.items[0] && latest.end} />;
  return (
    <Notice tone="good">
      That was commit {commit}. To see what it fired, ask for the right rules.
    </Notice>
  );
}

/** Shows its children with the prefixes of a query in place of those of the rules. */
function WithPrefixes({ text, children }: Children & { text: string }): VNode {
  const session = useSession();
  const declared = [...withoutComments(text).matchAll(/\bPREFIX\s*([^\s:]*):\s*<([^\s<>]*)>/gi)];
  const own = Object.fromEntries(declared.map(([, name = "", iri = ""]) => [name, iri]));
  const others = Object.entries(session.prefixes).filter(
    ([, iri]) => !Object.values(own).includes(iri),
  );
  const prefixes = { ...Object.fromEntries(others), ...own };
  return (
    <SessionContext.Provider value={{ ...session, prefixes }}>{children}</SessionContext.Provider>
  );
}

export function Sparql(): VNode {
  const { dataset, prefixes, rights } = useSession();
  const mayRead = rights.includes("read");
  const seesFirings = rights.includes("rules");
  const usesDataset = mayRead || rights.includes("write");
  const declared = Object.entries(prefixes)
    .slice(0, 8)
    .map(([name, iri]) => `PREFIX ${name}: <${iri}>\n`);
  const example = usesDataset && !mayRead ? "INSERT DATA { }" : "SELECT * { ?s ?p ?o } LIMIT 10";
  const [text, keep] = useKept("sparql", `${declared.join("")}\n${example}\n`.trimStart());
  const own = path`../${dataset}`;
  const [chosen, setTarget] = useKept("sparql target", own);
  const target = !seesFirings ? own : chosen === own && !usesDataset ? "history" : chosen;
  const [outcome, setOutcome] = useState<VNode>();
  const [isRunning, setRunning] = useState(false);
  // It ends the latest query or subscription.
  const controller = useRef<AbortController>(null);
  useEffect(() => () => controller.current?.abort(), []);
  const watchButton = useRef<HTMLButtonElement>(null);
  const view = useRef<EditorView>(null);
  const runs = useRef(0);
  const show = (result: VNode): void =>
    setOutcome(
      <WithPrefixes key={++runs.current} text={text}>
        {result}
      </WithPrefixes>,
    );
  const run = async (button: HTMLElement | null): Promise<undefined> => {
    setOutcome(undefined);
    controller.current?.abort();
    const { signal } = (controller.current = new AbortController());
    const isWatch = button !== null && button === watchButton.current;
    if (isWatch || !isUpdate(text)) {
      setRunning(true);
      try {
        show(await (isWatch ? watch : runQuery)(`${target}/sparql`, text, signal));
      } catch (error) {
        if (!signal.aborted) throw error;
        show(<Notice tone="plain">The query was cancelled.</Notice>);
      } finally {
        setRunning(false);
      }
    } else if (target === own) {
      show(await runUpdate(own, text, seesFirings));
    } else {
      throw new Error("Only the dataset takes updates here.");
    }
  };
  const linkToLine = (error: string): VNode | undefined => {
    const place = placeOf(error);
    if (!place) return undefined;
    const { line, column } = place;
    return (
      <button
        type="button"
        class="link"
        onClick={() => view.current && goTo(view.current, { line, column, endColumn: column })}
      >
        Go to line {line}
      </button>
    );
  };
  const tools = (
    <>
      {mayRead && target === own && (
        <button ref={watchButton} onClick={(click) => isRepeated(click) && click.preventDefault()}>
          Watch
        </button>
      )}
      {isRunning && (
        <button type="button" onClick={() => controller.current?.abort()}>
          Cancel
        </button>
      )}
      {seesFirings && (
        <select
          aria-label="On"
          value={target}
          onChange={(event) => setTarget(event.currentTarget.value)}
        >
          {usesDataset && <option value={own}>The dataset</option>}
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
      <Form verb="Run" submit={run} tools={tools} helpFor={linkToLine}>
        <Code label="Query or update" isLarge text={text} set={keep} view={view} />
      </Form>
      <div aria-live="polite">{outcome}</div>
    </>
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
                No rule fired. <a href="#/rules">Open a rule</a> to see why not.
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
