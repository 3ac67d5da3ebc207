// A rule's outline as boxes and arrows.

import type { VNode } from "preact";
import { actionName, counted, duration } from "../format";
import type { Action, EventSet, Finish, Operand, Outline, Rule, Stage, Terms } from "../schema";
import type { Arrow, Box, Drawing } from "../parts/diagram";
import { RuleLink } from "../parts/values";

/** How many of the rules that await this one are drawn. */
const TAKERS = 8;

type Counts = Pick<Rule, "firings" | "instancesByStage">;

export function draw(kind: Rule["kind"], outline: Outline, counts?: Counts): Drawing {
  const { stages, from, finish, inputs, actions, awaitedBy } = outline;
  const [boxes, arrows]: [Box[], Arrow[]] = [[], []];
  const box = (id: string, role: string, name: string, content: Box["content"] = name): string => {
    boxes.push({ id, kind: role, name, content });
    return id;
  };
  const act = (start: string, ids: string[], label?: string, isAside?: boolean): void => {
    for (const id of ids) arrows.push({ from: start, to: `action ${id}`, label, isAside });
  };
  const feed = (set: EventSet, to: string): void => {
    if ("event" in set) {
      arrows.push({ from: `rule ${set.event}`, to, label: demands(set) });
      return;
    }
    const operator = box(`set ${boxes.length}`, "operator", set.operator);
    set.members.forEach((member) => feed(member, operator));
    arrows.push({ from: operator, to });
  };

  for (const [name, input] of Object.entries(inputs)) {
    box(`rule ${name}`, "trigger", name, other(input.kind, name, input.terms));
  }
  stages.forEach((stage, at) => {
    const id = `stage ${at}`;
    feed(stage.set, id);
    box(
      id,
      "stage",
      `Stage ${at + 1}`,
      stageOf(stage, at + 1, counts && (counts.instancesByStage[at] ?? 0)),
    );
    arrows.push({ from: id, to: at + 1 < stages.length ? `stage ${at + 1}` : "own" });
    act(id, stage.finish.actions, "when complete");
    act(id, stage.finish.onTimeout, "on timeout", true);
  });
  from.forEach((inlet) => feed(inlet, "own"));
  const title = kind === "Complex" ? "Fires" : kind;
  box("own", "own", title, own(title, outline, kind === "View" ? undefined : counts?.firings));
  act("own", finish.actions);
  for (const [id, action] of Object.entries(actions)) {
    const start = box(`action ${id}`, "action", action.name, actionOf(action));
    act(start, action.then, "then");
    act(start, action.onFailure, "on failure", true);
  }
  for (const name of awaitedBy.slice(0, TAKERS)) {
    arrows.push({
      from: "own",
      to: box(`taker ${name}`, "trigger", name, other("Awaited by", name, [])),
    });
  }
  if (awaitedBy.length > TAKERS) {
    const rest = counted(awaitedBy.length - TAKERS, "more rule");
    arrows.push({ from: "own", to: box("takers", "trigger", `Awaited by ${rest}`) });
  }
  return { boxes, arrows };
}

function demands({ where, alias, min = 1, max = null }: Operand): string {
  const times =
    max === null
      ? min !== 1 && `${min} or more`
      : min === max
        ? `exactly ${min}`
        : `${min} to ${max}`;
  return [times, where && brief(where), alias && `as ${alias}`].filter(Boolean).join(", ");
}

function inWords(set: EventSet): string {
  if ("event" in set) return `${set.event} ${demands(set)}`;
  return `${set.operator} of (${set.members.map(inWords).join("; ")})`;
}

function brief(text: string): string {
  const line = text
    .replace(/(PREFIX [^<]*|BASE )<[^>]*>/g, "")
    .replace(/\s+/g, " ")
    .trim();
  return line.length > 140 ? `${line.slice(0, 140)}…` : line;
}

function lines(terms: Terms): VNode[] {
  return terms.map(([name, text]) => (
    <p title={text}>
      <span class="muted">{name}</span>{" "}
      <code>
        {brief(text)
          .split(" ")
          .map((word) => (
            <>
              <span class="word">{word}</span>{" "}
            </>
          ))}
      </code>
    </p>
  ));
}

function conditions({ conditions }: Finish): VNode[] {
  const texts = conditions.flatMap(({ query, call, where }) => [
    query,
    call && actionName(call),
    where,
  ]);
  return lines(texts.flatMap((text): Terms => (text ? [["if", text]] : [])));
}

function other(kind: string, name: string, terms: Terms): VNode {
  return (
    <>
      <small>{kind}</small>
      <strong>
        <RuleLink name={name} />
      </strong>
      {lines(terms.slice(0, 3))}
    </>
  );
}

function stageOf(stage: Stage, place: number, count?: number): VNode {
  const traits = [
    stage.optional && "optional",
    stage.repeats && "repeats",
    stage.firesEachTime && "fires each time",
  ];
  const within = stage.within === null ? stage.computedWithin : duration(stage.within);
  return (
    <>
      <small>{[`Stage ${place}`, ...traits].filter(Boolean).join(" · ")}</small>
      <span class="unseen">awaits {inWords(stage.set)}</span>
      {count !== undefined && (
        <strong class={count ? "count live" : "count"}>{counted(count, "instance")}</strong>
      )}
      {within !== null && (
        <p class="deadline">
          {stage.waitsTillEnd ? "judged after" : "within"} {within}
        </p>
      )}
      {conditions(stage.finish)}
    </>
  );
}

function own(title: string, { terms, finish }: Outline, firings?: number): VNode {
  return (
    <>
      <small>{title}</small>
      {firings !== undefined && <strong class="count">{counted(firings, "firing")}</strong>}
      {lines(terms.filter(([name]) => name !== "hasCondition"))}
      {conditions(finish)}
    </>
  );
}

function actionOf({ name, kind, target, where, forEach, delay, computedDelay }: Action): VNode {
  const terms = Object.entries({
    to: target,
    where,
    after: computedDelay ?? (delay && duration(delay)),
  });
  return (
    <>
      <small>{forEach ? `${kind} · for each row` : kind}</small>
      <strong>{name}</strong>
      {lines(terms.flatMap(([term, text]): Terms => (text ? [[term, text]] : [])))}
    </>
  );
}
