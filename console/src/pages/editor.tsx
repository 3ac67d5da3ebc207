// A draft of some rules: checked as it is typed, tried, and saved.

import type { EditorView } from "@codemirror/view";
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { call, get, path, request, withQuery } from "../api";
import { counted, sentence } from "../format";
import { useKept, useLoad } from "../load";
import type { Document, Documents, Problem, Sample, Verdict } from "../model";
import { Act, ask, Form, Input } from "../parts/acts";
import { Code, goTo } from "../parts/code";
import { Empty, Heading, Notice, Show } from "../parts/states";
import { useSession } from "../session";
import { Trial } from "./trial";

/** How long typing pauses before a check. */
const PAUSE = 300;

const BLANK = {
  title: "New rule",
  turtle: `@prefix ev: <http://EventFramework/Schema/> .
@prefix :   <http://example.org/> .

:NameAdded a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?thing :name ?name" ;
  ev:takeAction [ a ev:Log ; ev:body "{{ thing }} is called {{ name }}" ] .
`,
  sample: { steps: [{ update: 'INSERT DATA { :a :name "Alpha" }' }] },
};

async function saved(graph: string): Promise<Document | undefined> {
  return (await get<Documents>("documents", { graph })).items[0];
}

/** It starts from a saved graph, or else from an example. */
export function Editor({ graph, example }: { graph: string | null; example: string }): VNode {
  const loaded = useLoad(async () => (graph && (await saved(graph))) ?? null, [graph]);
  if (!graph) {
    const { title, turtle, sample } = EXAMPLES.find(({ id }) => id === example) ?? BLANK;
    const start = { graph: `urn:rules:${example === "blank" ? "mine" : example}`, turtle };
    return <Draft title={title} start={start} sample={sample} />;
  }
  return (
    <Show loaded={loaded}>
      {(old) =>
        old ? (
          <Draft
            title={old.isFile ? old.name : graph}
            start={{ graph, turtle: old.turtle ?? "" }}
            old={old}
            sample={EXAMPLES.find(({ turtle }) => turtle === old.turtle)?.sample}
          />
        ) : (
          <>
            <Heading title="No such document" />
            <Empty>
              It may have been deleted. <a href="#/edit">See those that there are</a>
            </Empty>
          </>
        )
      }
    </Show>
  );
}

type Text = { graph: string; turtle: string };
type Props = { title: string; start: Text; old?: Document; sample?: Sample };

function Draft({ title, start, old, sample }: Props): VNode {
  const session = useSession();
  // `base` is what was saved when the draft began, by which another's save is noticed.
  const usual = { ...start, base: old?.turtle };
  const [draft, keep] = useKept(`draft ${old ? "of" : "for"} ${start.graph}`, usual);
  const { graph, turtle, base } = draft;
  const { verdict, error } = useCheck({ graph, turtle });
  const view = useRef<EditorView>(null);
  const own = useMemo(
    () => verdict?.problems.filter((it) => it.document === verdict.document),
    [verdict],
  );
  const target = withQuery("rules/data", { graph });
  const finish = (response: Response, done: string, next: string): string => {
    const dropped = Number(response.headers.get("triplewire-dropped"));
    keep(undefined);
    session.reload();
    location.hash = next;
    return done + (dropped ? ` That dropped ${counted(dropped, "open instance")}.` : "");
  };
  const save = async (): Promise<string | undefined> => {
    const { valid, rules } = await call<Verdict>("POST", "drafts/check", { graph, turtle });
    if (!valid) throw new Error("Nothing was saved. Mend the errors above first.");
    const there = (await saved(graph))?.turtle;
    const question = old
      ? "Somebody has saved this graph since you began. Replace their version?"
      : `There are rules in ${graph} already. Replace them?`;
    if (there !== undefined && there !== base && !(await ask(question, "Replace"))) return;
    const headers = { "content-type": "text/turtle" };
    const response = await request(target, { method: "PUT", headers, body: turtle });
    // The rule that is written last is usually the one that the others lead to.
    const main = rules.sort((a, b) => turtle.indexOf(`:${b} `) - turtle.indexOf(`:${a} `))[0];
    const done = `Saved ${counted(rules.length, "rule")}.`;
    return finish(response, done, main ? path`#/rules/${main}` : "#/edit");
  };
  const remove = async (): Promise<string> =>
    finish(await request(target, { method: "DELETE" }), `Deleted ${graph}.`, "#/edit");
  const revert = (): Promise<undefined> => (keep(undefined), Promise.resolve(undefined));
  const isChanged = turtle !== start.turtle;
  const tools = (
    <>
      {isChanged && <Act label="Revert" confirm="Throw away your changes?" run={revert} />}
      {old && (
        <Act
          label="Delete"
          confirm={`Delete the rules of ${graph}, and their open instances?`}
          run={remove}
        />
      )}
      {isChanged && <span class="muted">Not saved. This tab keeps your draft.</span>}
    </>
  );
  return (
    <>
      <Heading title={title} />
      <div class="columns">
        {old?.isFile ? (
          <div class="stack">
            <Notice tone="plain">
              These rules come from a file. Change it there, and the server reloads it.
            </Notice>
            <Code label="Turtle" isLarge text={turtle} problems={own} />
          </div>
        ) : (
          <Form verb="Save" submit={save} tools={tools}>
            {!old && (
              <Input
                label="Save as the graph"
                required
                value={graph}
                set={(it) => keep({ ...draft, graph: it.trim() })}
              />
            )}
            <Code
              label="Turtle"
              isLarge
              text={turtle}
              set={(it) => keep({ ...draft, turtle: it })}
              problems={own}
              view={view}
            />
            <div role="status" aria-label="Check">
              {error ? (
                <p class="notice bad">{sentence(error)}</p>
              ) : (
                verdict && (
                  <Problems
                    verdict={verdict}
                    show={(it) => view.current && goTo(view.current, it)}
                  />
                )
              )}
            </div>
            {old && (
              <p class="muted">
                A rule whose stages, key or conditions change loses its open instances.
              </p>
            )}
          </Form>
        )}
        <Trial graph={graph} turtle={turtle} name={start.graph} start={sample} />
      </div>
    </>
  );
}

/** The last verdict stays until the next one comes. */
function useCheck(draft: Text): { verdict?: Verdict; error?: string } {
  const [settled, setSettled] = useState(draft);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(draft), PAUSE);
    return () => clearTimeout(timer);
  }, [draft.graph, draft.turtle]);
  const { data, error } = useLoad(() => call<Verdict>("POST", "drafts/check", settled), [settled]);
  const last = useRef(data);
  last.current = data ?? last.current;
  return { verdict: last.current, error };
}

function Problems({ verdict, show }: { verdict: Verdict; show: (it: Problem) => void }): VNode {
  const { valid, problems, rules, document } = verdict;
  return (
    <>
      {problems.map((it) => (
        <p class={`notice ${it.severity === "error" ? "bad" : "warn"}`}>
          {it.document === document ? (
            <button type="button" class="link" onClick={() => show(it)}>
              Line {it.line}
            </button>
          ) : (
            `${it.document}, line ${it.line}`
          )}
          : {it.message}; {it.help}
        </p>
      ))}
      {valid && <p class="notice good">No errors. It has {counted(rules.length, "rule")}.</p>}
    </>
  );
}
