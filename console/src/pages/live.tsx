// The result of a SELECT, kept current by a subscription.

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { explain, request } from "../api";
import { counted, sentence } from "../format";
import type { Row } from "../schema";
import { Badge, Notice, Section } from "../parts/states";
import { MOST_BYTES, Rows, type Results } from "./results";

type ServerEvent = Partial<Record<string, string>>;
type Live = { names: string[]; rows: Row[]; commit?: string };

/** Each event has its fields by their names. The server writes each field on one line. */
async function* eventsOf(response: Response): AsyncGenerator<ServerEvent> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    const events = (rest + read.value).split("\n\n");
    rest = events.pop() ?? "";
    if (rest.length > MOST_BYTES) {
      await reader?.cancel();
      throw new Error(`The result is over ${MOST_BYTES / 1e6} MB. Add a LIMIT.`);
    }
    for (const event of events) {
      const fields = [...event.matchAll(/(?:^|\n)(\w+): ?([^\n]*)/g)];
      yield Object.fromEntries(fields.map(([, name = "", value]) => [name, value]));
    }
  }
}

/** Shows each new state of the result, and throws when the subscription ends. */
async function follow(response: Response, show: (live: Live) => void): Promise<never> {
  let names: string[] = [];
  const rows = new Map<string, Row>();
  const key = (row: Row): string => JSON.stringify(names.map((name) => row[name]));
  for await (const { event, id, data = "" } of eventsOf(response)) {
    if (event === "end") throw new Error(data);
    if (event === "snapshot") {
      const { head, results } = JSON.parse(data) as Results;
      names = head.vars ?? [];
      results?.bindings.forEach((row) => rows.set(key(row), row));
    } else if (event === "change") {
      const { added, removed } = JSON.parse(data) as Record<"added" | "removed", Row[]>;
      removed.forEach((row) => rows.delete(key(row)));
      added.forEach((row) => rows.set(key(row), row));
    } else {
      continue;
    }
    show({ names, rows: [...rows.values()], commit: id });
  }
  throw new Error("The server has ended the subscription.");
}

/** Gives what shows the result, once the server has accepted the query. */
export async function watch(target: string, query: string, signal: AbortSignal): Promise<VNode> {
  const headers = { "content-type": "application/sparql-query", accept: "text/event-stream" };
  const response = await request(target, { method: "POST", headers, body: query, signal });
  return <LiveResult response={response} isOrdered={/\bORDER\s+BY\b/i.test(query)} />;
}

function LiveResult({ response, isOrdered }: { response: Response; isOrdered: boolean }): VNode {
  const [live, setLive] = useState<Live>();
  const [error, setError] = useState<string>();
  useEffect(() => {
    follow(response, setLive).catch((cause: unknown) => setError(explain(cause)));
  }, [response]);
  const tools = live && (
    <p class="muted">
      <Badge tone={error ? "bad" : "good"}>{error ? "Stopped" : "Live"}</Badge>{" "}
      {counted(live.rows.length, "row")} since commit {live.commit}
    </p>
  );
  return (
    <Section title="Live result" tools={tools}>
      {error && (
        <Notice tone="bad">
          <pre>{sentence(error)}</pre>
        </Notice>
      )}
      {isOrdered && <p class="muted">New rows come at the end, whatever the ORDER BY.</p>}
      {live ? (
        <Rows names={live.names} rows={live.rows} />
      ) : (
        !error && <p class="muted">Loading…</p>
      )}
    </Section>
  );
}
