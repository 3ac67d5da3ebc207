// Users' data, always as text.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { path } from "../api";
import { counted, moment, prefixed } from "../format";
import type { Quads } from "../model";
import type { Row, Term } from "../schema";
import { useSession } from "../session";
import { Badge } from "./states";

/** A long one is cut until it is asked for. */
export function Text({ text, most = 200 }: { text: string; most?: number }): VNode {
  const [isWhole, setWhole] = useState(false);
  if (text.length <= 1.25 * most) return <>{text}</>;
  return (
    <>
      {isWhole ? text : `${text.slice(0, most)}…`}{" "}
      <button type="button" class="link" onClick={() => setWhole(!isWhole)}>
        {isWhole ? "less" : counted(text.length - most, "more character")}
      </button>
    </>
  );
}

export function Time({ time }: { time: string }): VNode {
  return (
    <time dateTime={time} title={time}>
      {moment(time)}
    </time>
  );
}

export function RuleLink({ name }: { name: string }): VNode {
  return (
    <a class="name" href={path`#/rules/${name}`}>
      {name}
    </a>
  );
}

export function Writer({ user, origin }: { user: string; origin: string }): VNode {
  if (origin === "outside") return <Badge tone="warn">past Triplewire</Badge>;
  return (
    <>
      {user || <span class="muted">no user</span>}{" "}
      {origin && <Badge tone="plain">from {origin}</Badge>}
    </>
  );
}

/** An event's fields, as Turtle has their values. */
export function FieldList({ bindings }: { bindings: Row }): VNode {
  const items = Object.entries(bindings).map(([name, term]) => (
    <span class="pair">
      <span class="muted">{name}</span> <TermText term={term} />
    </span>
  ));
  return <span class="pairs">{items.length ? items : <span class="muted">no fields</span>}</span>;
}

const XSD = "http://www.w3.org/2001/XMLSchema#";
const BARE: Record<string, RegExp | undefined> = {
  [`${XSD}integer`]: /^[+-]?\d+$/,
  [`${XSD}decimal`]: /^[+-]?\d*\.\d+$/,
  [`${XSD}boolean`]: /^(true|false)$/,
};

/** As Turtle has it. */
export function TermText({ term }: { term: Term }): VNode {
  const { prefixes } = useSession();
  const iri = (text: string): string => prefixed(text, prefixes) ?? `<${text}>`;
  const { type, value, datatype, "xml:lang": language, "its:dir": direction } = term;
  if (typeof value !== "string") {
    return (
      <>
        <code>{"<<("}</code> <TermText term={value.subject} /> <TermText term={value.predicate} />{" "}
        <TermText term={value.object} /> <code>{")>>"}</code>
      </>
    );
  }
  const tag = direction ? `${language ?? ""}--${direction}` : language;
  const isBare = datatype?.startsWith(XSD) && BARE[datatype]?.test(value);
  const suffix = tag ? `@${tag}` : datatype ? `^^${iri(datatype)}` : "";
  const literal = isBare ? value : JSON.stringify(value) + suffix;
  return (
    <code class={type} title={type === "uri" ? value : undefined}>
      <Text text={type === "uri" ? iri(value) : type === "bnode" ? `_:${value}` : literal} />
    </code>
  );
}

type Changed = { added?: Row[]; removed?: Row[] };

function ChangeList(props: Changed & { show: (row: Row) => VNode }): VNode {
  const { added = [], removed = [], show } = props;
  const line = (kind: string, sign: string) => (row: Row) => (
    <li class={kind}>
      <span class="sign" role="img" aria-label={kind}>
        {sign}
      </span>
      {show(row)}
    </li>
  );
  return (
    <ul class="quads">
      {removed.map(line("removed", "−"))}
      {added.map(line("added", "+"))}
    </ul>
  );
}

export function QuadList({ deleted, inserted }: Quads): VNode {
  const show = (quad: Row): VNode => (
    <span>
      {[quad.subj, quad.pred, quad.obj].map((term) => (
        <>{term ? <TermText term={term} /> : <code title="The rule hides it">[]</code>} </>
      ))}
      {quad.graph && (
        <>
          in <TermText term={quad.graph} />
        </>
      )}
    </span>
  );
  return <ChangeList added={inserted} removed={deleted} show={show} />;
}

/** The rows that came into the result of a standing query, and those that left it. */
export function RowList({ added, removed }: Changed): VNode {
  const show = (row: Row): VNode => <FieldList bindings={row} />;
  return <ChangeList added={added} removed={removed} show={show} />;
}
