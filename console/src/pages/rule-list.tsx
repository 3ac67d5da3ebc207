// Each rule's state and last error.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, withQuery } from "../api";
import { counted, number } from "../format";
import { LIVE, useLoad } from "../load";
import type { Rule, Rules } from "../schema";
import { Badge, Empty, Notice, Section, Show } from "../parts/states";
import { Table } from "../parts/table";
import { RuleLink, Text, Time } from "../parts/values";

const PAGE = 25;

function lastError({ lastError: own, lastDeliveryError: other }: Rule): Rule["lastError"] {
  return own && other ? (own.time > other.time ? own : other) : (own ?? other);
}

const ORDERS: Record<string, (rule: Rule) => number> = {
  "Errors first": (rule) => (lastError(rule) || rule.deadLetters ? 1 : 0),
  "Most firings": (rule) => rule.firings,
  "Most instances": (rule) => rule.openInstances,
  "Inactive first": (rule) => (rule.active ? 0 : 1),
};

export function State({ rule }: { rule: Rule }): VNode {
  return <Badge tone={rule.active ? "good" : "plain"}>{rule.active ? "Active" : "Inactive"}</Badge>;
}

export function LastError({ rule }: { rule: Rule }): VNode | null {
  const last = lastError(rule);
  if (!last && !rule.deadLetters) return null;
  return (
    <>
      {last && (
        <p class="alarm">
          <Time time={last.time} /> <Text text={last.error} most={100} />
        </p>
      )}
      {rule.deadLetters > 0 && <DeadLettersLink rule={rule} />}
    </>
  );
}

export function DeadLettersLink({ rule: { name, deadLetters } }: { rule: Rule }): VNode {
  return (
    <a href={withQuery("#/deliveries/dead", { rule: name })}>
      {counted(deadLetters, "dead letter")}
    </a>
  );
}

export function RuleList(): VNode {
  const loaded = useLoad(() => get<Rules>("rules"), [], 2 * LIVE);
  const [search, setSearch] = useState("");
  const [order, setOrder] = useState("Errors first");
  const [shown, setShown] = useState(PAGE);
  const weight = ORDERS[order] ?? (() => 0);
  const found = (loaded.data?.items ?? [])
    .filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()))
    .sort((a, b) => weight(b) - weight(a));
  const tools = (
    <div class="tools">
      {!!loaded.data?.items.length && (
        <>
          <input
            type="search"
            aria-label="Find a rule"
            placeholder="Find a rule"
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
          <select aria-label="Order" onChange={(event) => setOrder(event.currentTarget.value)}>
            {Object.keys(ORDERS).map((name) => (
              <option>{name}</option>
            ))}
          </select>
        </>
      )}
      <a class="button primary" href="#/edit">
        New rule
      </a>
    </div>
  );
  return (
    <Section title="Rules" tools={tools}>
      <Show loaded={loaded}>
        {(rules) => (
          <>
            <Doubts rules={rules} />
            {found.length ? (
              <Rows rules={found.slice(0, shown)} />
            ) : rules.items.length ? (
              <Empty>No rule has that in its name. Try fewer letters.</Empty>
            ) : (
              <Empty>
                There are no rules yet. <a href="#/edit">Start from an example</a>, or serve files
                with <code>--rules</code>.
              </Empty>
            )}
            {found.length > shown && (
              <p class="tools pager">
                <span class="muted">
                  {number(shown)} of {counted(found.length, "rule")}
                </span>
                <button onClick={() => setShown(shown + 4 * PAGE)}>Show more</button>
              </p>
            )}
          </>
        )}
      </Show>
    </Section>
  );
}

function Doubts({ rules: { reloadError, warnings } }: { rules: Rules }): VNode {
  return (
    <>
      {reloadError && (
        <Notice tone="bad">
          <p>The rule files are wrong, so the rules from before still run. Mend them and save.</p>
          <pre>{reloadError}</pre>
        </Notice>
      )}
      {warnings.length > 0 && (
        <details class="notice warn">
          <summary>{counted(warnings.length, "warning")}</summary>
          {warnings.map((warning) => (
            <p>{warning}</p>
          ))}
        </details>
      )}
    </>
  );
}

function Rows({ rules }: { rules: Rule[] }): VNode {
  return (
    <Table
      rows={rules}
      id={(rule) => rule.name}
      columns={{
        Rule: (rule) => <RuleLink name={rule.name} />,
        Kind: (rule) => rule.kind,
        State: (rule) => <State rule={rule} />,
        "#Firings": (rule) => number(rule.firings),
        "#Instances": (rule) => rule.kind === "Complex" && number(rule.openInstances),
        "Last error": (rule) => <LastError rule={rule} />,
      }}
    />
  );
}
