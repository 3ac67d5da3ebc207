// Tries a draft on a few steps, with a virtual clock.

import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { call, explain, RawJson } from "../api";
import { number, roughly, sentence } from "../format";
import { useKept } from "../kept";
import type { Sample, Step } from "../model";
import type { Row, TrialStep, Verdict } from "../schema";
import { Form, Input } from "../parts/acts";
import { Code } from "../parts/code";
import { Badge, Notice, Section, type Tone } from "../parts/states";
import { FieldList } from "../parts/values";

/** When the clock of every trial starts. */
const START = Date.parse("2026-01-01T00:00:00Z");

/** A step as it is typed. `text` is an update, with `event` its fields, or with `topic` a message. */
type Typed = {
  wait: string;
  event?: string;
  topic?: string;
  origin?: string;
  user?: string;
  text: string;
};

function typed({ wait = "", update, origin, user, event, fields = {}, topic, body }: Step): Typed {
  const text = event ? JSON.stringify(fields) : (update ?? body ?? "");
  return { wait: String(wait), event, topic, origin, user, text };
}

function read({ wait, event, topic, origin, user, text }: Typed, at: number): Step {
  const step = { wait: wait.trim() || undefined };
  if (topic !== undefined) return { ...step, topic: topic.trim(), body: text };
  if (event === undefined) return text.trim() ? { ...step, update: text, origin, user } : step;
  parse(text, `The fields of step ${at + 1}`);
  return { ...step, event: event.trim(), fields: new RawJson(text.trim() || "{}") };
}

function parse(text: string, what: string): object {
  try {
    return JSON.parse(text.trim() || "{}") as object;
  } catch (cause) {
    throw new Error(`${what} are not JSON: ${explain(cause)}`, { cause });
  }
}

type Tried = Verdict & { steps: TrialStep[] };
type Props = { graph: string; turtle: string; name: string; start?: Sample };

export function Trial({ graph, turtle, name, start = { steps: [{}] } }: Props): VNode {
  const { replies, endpoints, fails } = start;
  const given = JSON.stringify({ replies, endpoints, fails }, null, 1).replace(/^{}$/, "");
  const usual = { data: start.data ?? "", answers: given, steps: start.steps.map(typed) };
  const [typedIn, keep] = useKept(`sample of ${name}`, usual);
  const { data, answers, steps } = typedIn;
  const [outcome, setOutcome] = useState<Tried & { of: string }>();
  const input = JSON.stringify([turtle, typedIn]);
  const { steps: results = [], inactive = [] } = outcome?.of === input ? outcome : {};
  const run = async (): Promise<undefined> => {
    const sample = { ...parse(answers, "The answers"), data, steps: steps.map(read) };
    const answer = await call<Tried>("POST", "drafts/try", { graph, turtle, sample });
    const [error] = answer.valid ? [] : answer.problems;
    if (error) throw new Error(`Mend the rules first. Line ${error.line}: ${error.message}`);
    setOutcome({ ...answer, of: input });
  };
  const setSteps = (all: Typed[]): void => keep({ ...typedIn, steps: all });
  const add = (label: string, step: Typed): VNode => (
    <button type="button" onClick={() => setSteps([...steps, step])}>
      {label}
    </button>
  );
  const tools = [
    add("Add an update", { wait: "", text: "" }),
    add("Add an event", { wait: "", event: "", text: "" }),
    add("Add an MQTT message", { wait: "", topic: "", text: "" }),
  ];
  return (
    <Section title="Try it">
      <Form verb="Try" submit={run} tools={tools}>
        <p class="muted">
          On an empty store and a virtual clock, with the draft's prefixes. Nothing is saved or
          sent.
        </p>
        <div class="field">
          Data that is there before
          <Code
            label="Data that is there before"
            text={data}
            set={(it) => keep({ ...typedIn, data: it })}
            hint="Turtle or TriG"
          />
        </div>
        <details open={Boolean(given)}>
          <summary>Answers of other servers</summary>
          <Code
            label="Answers of other servers"
            text={answers}
            set={(it) => keep({ ...typedIn, answers: it })}
            hint='{"replies": {"Action": …}, "endpoints": {"URL": "TriG"}, "fails": ["Action"]}'
          />
        </details>
        {inactive.length > 0 && (
          <Notice tone="plain">
            Inactive rules do not fire here either: {inactive.join(", ")}.
          </Notice>
        )}
        {steps.map((step, at) => (
          <fieldset key={at} class="stack">
            <legend>Step {at + 1}</legend>
            <StepForm
              step={step}
              place={at + 1}
              set={(it) => setSteps(it ? steps.with(at, it) : steps.toSpliced(at, 1))}
            />
            <div aria-live="polite">{results[at] && <Result result={results[at]} />}</div>
          </fieldset>
        ))}
      </Form>
    </Section>
  );
}

/** The label and the hint of a step's text. */
const TEXTS = {
  update: ["Update", "A SPARQL update, or nothing to only wait"],
  event: ["Fields", "Its fields, as JSON"],
  message: ["Payload", "JSON, XML or one value"],
} as const;

function StepForm(props: { step: Typed; place: number; set: (step?: Typed) => void }): VNode {
  const { step, place, set } = props;
  const isEvent = step.event !== undefined;
  const kind = isEvent ? "event" : step.topic === undefined ? "update" : "message";
  const [what, hint] = TEXTS[kind];
  return (
    <>
      <div class="tools bottom">
        <Input
          label="First wait"
          hint="such as PT5M or P3D"
          value={step.wait}
          set={(wait) => set({ ...step, wait })}
        />
        {isEvent && (
          <Input
            label="External rule"
            required
            value={step.event ?? ""}
            set={(event) => set({ ...step, event })}
          />
        )}
        {step.topic !== undefined && (
          <Input
            label="Topic"
            required
            value={step.topic}
            set={(topic) => set({ ...step, topic })}
          />
        )}
        <button type="button" aria-label={`Remove step ${place}`} onClick={() => set()}>
          Remove
        </button>
      </div>
      <Code
        label={`${what} of step ${place}`}
        hint={hint}
        text={step.text}
        set={(text) => set({ ...step, text })}
      />
    </>
  );
}

function Result({ result }: { result: TrialStep }): VNode {
  const { error, fired, calls, failures, misses, open } = result;
  const at = (time: string): string =>
    Date.parse(time) > START ? `after ${roughly(Date.parse(time) - START)}` : "at the start";
  const list = <T,>(
    all: { items: T[]; more: number },
    tone: Tone,
    verb: string,
    line: (it: T) => ComponentChildren,
  ): VNode => (
    <>
      {all.items.map((it) => (
        <li>
          <Badge tone={tone}>{verb}</Badge> <span>{line(it)}</span>
        </li>
      ))}
      {all.more > 0 && <li class="muted">and {number(all.more)} more</li>}
    </>
  );
  const noted = ({ name, bindings }: { name: string; bindings: Row }, note: string): VNode => (
    <>
      <b>{name}</b> {note} <FieldList bindings={bindings} />
    </>
  );
  return (
    <ul class="result">
      {error && <li class="alarm">{sentence(error)}</li>}
      {!error && !fired.items.length && <li class="muted">Nothing fired.</li>}
      {list(fired, "good", "Fired", (it) => noted(it, at(it.time)))}
      {list(calls, "good", "Ran", (it) => noted(it, at(it.time)))}
      {list(failures, "bad", "Failed", (it) => it)}
      {list(misses, "warn", "Missed", (it) => noted(it, `since ${it.explanation}`))}
      {list(open, "plain", "Waits", (it) => noted(it, `in stage ${it.stage}`))}
    </ul>
  );
}
