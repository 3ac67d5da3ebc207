// A draft of some rules: checked as it is typed, tried, and saved.

import type { EditorView } from "@codemirror/view";
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { call, get, path, request, withQuery } from "../api";
import { counted, sentence } from "../format";
import { useKept, useLoad } from "../load";
import type { Example, Sample } from "../model";
import type { Document, Documents, RuleProblem, Verdict } from "../schema";
import { Act, ask, Form, Input } from "../parts/acts";
import { Code, goTo } from "../parts/code";
import { Empty, Heading, Notice, Show } from "../parts/states";
import { useSession } from "../session";
import { Trial } from "./trial";

/** How long typing pauses before a check. */
const PAUSE = 300;

const blank = (
  namespace = "http://example.org/",
): Pick<Example, "title" | "turtle" | "sample"> => ({
  title: "New rule",
  turtle: `@prefix ev: <http://EventFramework/Schema/> .
@prefix :   <${namespace}> .

:NameAdded a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?thing :name ?name" ;
  ev:takeAction [ a ev:Log ; ev:body "{{ thing }} is called {{ name }}" ] .
`,
  sample: { steps: [{ update: 'INSERT DATA { :a :name "Alpha" }' }] },
});

async function saved(graph: string): Promise<Document | undefined> {
  return (await get<Documents>("documents", { graph })).items[0];
}

/** It starts from a saved graph, or else from an example. */
export function Editor({ graph, example }: { graph: string | null; example: string }): VNode {
  return graph ? <Saved graph={graph} /> : <Fresh example={example} />;
}

function Fresh({ example }: { example: string }): VNode {
  return (
    <Show loaded={useLoad(() => get<Documents>("documents"), [example])}>
      {({ items, prefixes }) => {
        const { title, turtle, sample } =
          EXAMPLES.find(({ id }) => id === example) ?? blank(prefixes[""]);
        const first = `urn:rules:${example === "blank" ? "mine" : example}`;
        let graph = first;
        for (let n = 2; items.some((it) => it.graph === graph); n++) graph = `${first}-${n}`;
        return (
          <Draft title={title} name={`for ${first}`} start={{ graph, turtle }} sample={sample} />
        );
      }}
    </Show>
  );
}

function Saved({ graph }: { graph: string }): VNode {
  const loaded = useLoad(async () => (await saved(graph)) ?? null, [graph]);
  const name = `of ${graph}`;
  // Its graph may have been deleted meanwhile.
  const [draft] = useKept<Text | undefined>(`draft ${name}`, undefined);
  return (
    <Show loaded={loaded}>
      {(old) =>
        (old ?? draft) ? (
          <Draft
            title={old?.isFile ? old.name : graph}
            name={name}
            start={{ graph, turtle: old?.turtle ?? "" }}
            old={old ?? undefined}
            sample={EXAMPLES.find(({ turtle }) => turtle === old?.turtle)?.sample}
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
type Props = { title: string; name: string; start: Text; old?: Document; sample?: Sample };

function Draft({ title, name, start, old, sample }: Props): VNode {
  const session = useSession();
  // `base` is what was saved when the draft began, by which another's save is noticed.
  const usual = { ...start, base: old?.turtle };
  const [draft, keep] = useKept(`draft ${name}`, usual);
  const { graph, turtle, base } = draft;
  const { verdict, error } = useCheck({ graph, turtle });
  const view = useRef<EditorView>(null);
  const latest = useRef(draft);
  latest.current = draft;
  const own = useMemo(
    () => verdict?.problems.filter((it) => it.document === verdict.document),
    [verdict],
  );
  const target = withQuery("rules/data", { graph });
  const finish = (response: Response, done: string, next: string): string => {
    const dropped = Number(response.headers.get("triplewire-dropped"));
    session.reload();
    if (latest.current.turtle === turtle) {
      keep(undefined);
      location.hash = next;
    } else {
      keep({ ...latest.current, base: turtle });
      done += " What you typed meanwhile is not saved.";
    }
    return done + (dropped ? ` That dropped ${counted(dropped, "open instance")}.` : "");
  };
  const save = async (): Promise<string | undefined> => {
    const checked = await call<Verdict>("POST", "drafts/check", { graph, turtle });
    const { valid, rules } = checked;
    if (!valid) throw new Error("Nothing was saved. Mend the errors above first.");
    const there = await saved(graph);
    if (there?.isFile) throw new Error("That graph is a file, and read-only. Give another name.");
    const rival = old
      ? "Somebody has saved this graph since you began."
      : `There are rules in ${graph} already.`;
    const costs = [...(there && there.turtle !== base ? [rival] : []), ...costsOf(checked)];
    if (costs.length && !(await ask(`${costs.join(" ")} Replace what is there?`, "Replace")))
      return;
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
          </Form>
        )}
        <Trial graph={graph} turtle={turtle} name={start.graph} start={sample} />
      </div>
    </>
  );
}

function costsOf({ removes = [], drops = {} }: Verdict): string[] {
  const some = (names: string[]): string =>
    names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");
  const dropped = Object.values(drops).reduce((sum, count) => sum + count, 0);
  return [
    removes.length && `Saving removes ${some(removes)}.`,
    dropped && `It drops ${counted(dropped, "open instance")} of ${some(Object.keys(drops))}.`,
  ].filter((it) => typeof it === "string");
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

function Problems({ verdict, show }: { verdict: Verdict; show: (it: RuleProblem) => void }): VNode {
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
