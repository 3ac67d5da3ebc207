// A draft of some rules: checked as it is typed, tried, and saved.

import type { EditorView } from "@codemirror/view";
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { call, get, path, withQuery } from "../api";
import { counted, sentence } from "../format";
import { DRAFT, hasAnyDraft, useKept } from "../kept";
import { useLoad } from "../load";
import type { Example, Sample } from "../model";
import type { Document, Documents, RuleProblem, Verdict } from "../schema";
import { Act, Form, Input } from "../parts/acts";
import { Code, goTo } from "../parts/code";
import { Empty, Heading, Notice, Show } from "../parts/states";
import { Versions } from "../parts/versions";
import { useSession } from "../session";
import { MissingHosts } from "./hosts";
import { remove, save, saved } from "./saving";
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

// A draft outlasts its page, so the browser asks on any page before the tab is closed.
addEventListener("beforeunload", (event) => {
  if (hasAnyDraft()) event.preventDefault();
});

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
          <Draft
            title={title}
            href={path`#/edit/${example}`}
            start={{ graph, turtle }}
            sample={sample}
          />
        );
      }}
    </Show>
  );
}

function Saved({ graph }: { graph: string }): VNode {
  const loaded = useLoad(async () => (await saved(graph)) ?? null, [graph]);
  const href = withQuery("#/edit/saved", { graph });
  // Its graph may have been deleted meanwhile.
  const [draft] = useKept<Text | undefined>(DRAFT + href, undefined);
  return (
    <Show loaded={loaded}>
      {(old) =>
        (old ?? draft) ? (
          <Draft
            title={old?.isFile ? old.name : graph}
            href={href}
            start={{ graph, turtle: old?.turtle ?? "" }}
            old={old ?? undefined}
            reload={loaded.reload}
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
type Props = {
  title: string;
  /** The address of its page. */
  href: string;
  start: Text;
  old?: Document;
  sample?: Sample;
  reload?: () => void;
};

function Draft({ title, href, start, old, sample, reload }: Props): VNode {
  const session = useSession();
  const [draft, keep] = useKept(DRAFT + href, { ...start, base: old?.etag });
  const { graph, turtle } = draft;
  const edit = (change: Partial<Text>): void => {
    // The base is a version of the graph that the draft was for.
    const edited = {
      ...draft,
      ...change,
      base: change.graph === undefined ? draft.base : undefined,
    };
    keep(edited.graph === start.graph && edited.turtle === start.turtle ? undefined : edited);
  };
  const [theirs, setTheirs] = useState<Document>();
  const { verdict, error, checkAgain } = useCheck({ graph, turtle });
  const view = useRef<EditorView>(null);
  const latest = useRef(draft);
  latest.current = draft;
  const own = useMemo(
    () => verdict?.problems.filter((it) => it.document === verdict.document),
    [verdict],
  );
  const finish = (response: Response, done: string, next: string): string => {
    const dropped = Number(response.headers.get("triplewire-dropped"));
    session.reload();
    if (latest.current.turtle === turtle) {
      keep(undefined);
      location.hash = next;
    } else {
      keep({ ...latest.current, base: response.headers.get("etag") ?? undefined });
      setTheirs(undefined);
      reload?.();
      done += " What you typed meanwhile is not saved.";
    }
    return done + (dropped ? ` That dropped ${counted(dropped, "open instance")}.` : "");
  };
  const submit = async (): Promise<string | undefined> => {
    const written = await save(draft, setTheirs);
    if (!written) return undefined;
    const { response, rules } = written;
    // The rule that is written last is usually the one that the others lead to.
    const main = rules.sort((a, b) => turtle.indexOf(`:${b} `) - turtle.indexOf(`:${a} `))[0];
    const done = `Saved ${counted(rules.length, "rule")}.`;
    return finish(response, done, main ? path`#/rules/${main}` : "#/edit");
  };
  const removeGraph = async (): Promise<string | undefined> => {
    const response = await remove(draft, setTheirs);
    return response && finish(response, `Deleted ${graph}.`, "#/edit");
  };
  const revert = (): Promise<undefined> => {
    keep(undefined);
    setTheirs(undefined);
    reload?.();
    return Promise.resolve(undefined);
  };
  const isChanged = turtle !== start.turtle;
  const tools = (
    <>
      {isChanged && <Act label="Revert" confirm="Throw away your changes?" run={revert} />}
      {old && <Act label="Delete" run={removeGraph} />}
      {isChanged && <span class="muted">Not saved. This tab keeps your draft.</span>}
    </>
  );
  return (
    <>
      <Heading title={title} />
      {theirs?.graph === graph && (
        <Notice tone="warn">
          <p>
            Somebody else has saved this graph. Copy what you want to keep of that into your draft
            below.
          </p>
          <Versions theirs={theirs.turtle ?? ""} yours={turtle} />
        </Notice>
      )}
      <div class="columns">
        {old?.isFile ? (
          <div class="stack">
            <Notice tone="plain">
              These rules come from a file. Change it there, and the server reloads it.
            </Notice>
            <Code label="Turtle" isLarge text={turtle} problems={own} />
          </div>
        ) : (
          <Form verb="Save" submit={submit} tools={tools}>
            {!old && (
              <Input
                label="Save as the graph"
                required
                value={graph}
                set={(it) => edit({ graph: it.trim() })}
              />
            )}
            <Code
              label="Turtle"
              isLarge
              text={turtle}
              set={(it) => edit({ turtle: it })}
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
            {verdict?.hosts && <MissingHosts hosts={verdict.hosts} done={checkAgain} />}
          </Form>
        )}
        <Trial graph={graph} turtle={turtle} name={start.graph} start={sample} />
      </div>
    </>
  );
}

/** The last verdict stays until the next one comes. */
function useCheck(draft: Text): { verdict?: Verdict; error?: string; checkAgain: () => void } {
  const [settled, setSettled] = useState(draft);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(draft), PAUSE);
    return () => clearTimeout(timer);
  }, [draft.graph, draft.turtle]);
  const { data, error, reload } = useLoad(
    () => call<Verdict>("POST", "drafts/check", settled),
    [settled],
  );
  const last = useRef(data);
  last.current = data ?? last.current;
  return { verdict: last.current, error, checkAgain: reload };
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
