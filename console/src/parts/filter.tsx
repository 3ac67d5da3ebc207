// The form that narrows a list. The page's address has its values, as the API takes them.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, withQuery } from "../api";
import { actionName, bare } from "../format";
import { useLoad } from "../load";
import type { Rule, Rules } from "../schema";
import { useSession } from "../session";
import { Input } from "./acts";

const NAMES = ["about", "rule", "action", "from", "to"] as const;

export type Filter = Partial<Record<(typeof NAMES)[number], string>>;

export function filterOf(query: URLSearchParams): Filter {
  return Object.fromEntries(
    NAMES.flatMap((name) => (query.get(name) ? [[name, query.get(name)]] : [])),
  );
}

export function isNarrowed(filter: Filter): boolean {
  return Object.values(filter).some(Boolean);
}

export function useRuleNames(fits: (rule: Rule) => boolean = () => true): string[] {
  const rules = useLoad(() => get<Rules>("rules"), []).data?.items ?? [];
  return rules.filter(fits).map(({ name }) => name);
}

/** A time as an input has it, which is in the browser's zone. For the API, a time without a zone is in UTC. */
function toLocal(time: string, isEnd: boolean): string {
  const whole = isEnd && /^\d+-\d\d-\d\d$/.test(time) ? `${time}T23:59:59` : time;
  const date = new Date(/T[\d:.]+$/.test(whole) ? `${whole}Z` : whole);
  return isNaN(date.getTime()) ? "" : date.toLocaleString("sv").replace(" ", "T");
}

function fromLocal(time: string, millis: number): string {
  return time && new Date(Date.parse(time) + millis).toISOString();
}

/** Without `rules`, it asks only for a resource. */
type Props = { filter: Filter; rules?: string[]; actions?: string[] };

export function FilterForm({ filter, rules, actions }: Props): VNode {
  const { prefixes } = useSession();
  // What has been typed counts until the address has another filter.
  const key = JSON.stringify(filter);
  const [edits, setEdits] = useState<{ key: string; typed: Filter }>({ key, typed: {} });
  if (edits.key !== key) setEdits({ key, typed: {} });
  const typed = edits.key === key ? edits.typed : {};
  const edit = (change: Filter): void => setEdits({ key, typed: { ...typed, ...change } });
  const go = (next: Filter): void => {
    location.hash = withQuery(location.hash.replace(/\?.*/, ""), next);
  };
  const find = (change: Filter = {}): void => {
    const { about, from, to } = typed;
    go({
      ...filter,
      ...(about !== undefined && { about: bare(about.trim(), prefixes) }),
      ...(from !== undefined && { from: fromLocal(from, 0) }),
      // Lists show whole seconds, so all of the last one is meant.
      ...(to !== undefined && { to: fromLocal(to, 999) }),
      ...change,
    });
  };
  const time = (name: "from" | "to", label: string): VNode => (
    <label class="field">
      {label}
      <input
        type="datetime-local"
        step={1}
        max="9999-12-31T23:59:59"
        value={typed[name] ?? toLocal(filter[name] ?? "", name === "to")}
        onInput={(event) => edit({ [name]: event.currentTarget.value })}
      />
    </label>
  );
  const choice = (name: "rule" | "action", label: string, values: string[]): VNode => (
    <label class="field">
      {label}
      <select
        value={filter[name] ?? ""}
        onChange={(event) => find({ [name]: event.currentTarget.value })}
      >
        {[...new Set(["", ...values, filter[name] ?? ""])].map((value) => (
          <option key={value} value={value}>
            {name === "action" ? actionName(value) || "Any" : value || "Any"}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <form
      role="search"
      class="filter"
      onSubmit={(event) => {
        event.preventDefault();
        find();
      }}
    >
      <Input
        label={rules ? "About" : "Resource"}
        hint={rules ? "An IRI, a prefixed name or a value" : "An IRI or a prefixed name"}
        value={typed.about ?? filter.about ?? ""}
        set={(about) => edit({ about })}
      />
      {rules && choice("rule", "Rule", rules)}
      {actions && choice("action", "Action", actions)}
      {rules && time("from", "From")}
      {rules && time("to", "To")}
      <div class="tools">
        <button class="primary">Find</button>
        {isNarrowed(filter) && (
          <button type="button" onClick={() => go({})}>
            Clear
          </button>
        )}
      </div>
    </form>
  );
}
