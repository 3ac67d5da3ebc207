// Deliveries that wait, dead letters, and the events that rules have set aside.

import type { VNode } from "preact";
import { call, get, path, withQuery } from "../api";
import { actionName, counted, number } from "../format";
import { LIVE, useLoad } from "../load";
import type { Page } from "../model";
import type { Delivery, Status } from "../schema";
import { Act } from "../parts/acts";
import { runBulk } from "../parts/bulk";
import { FilterForm, isNarrowed, useRuleNames, type Filter } from "../parts/filter";
import { usePages } from "../parts/pages";
import { Empty, Heading, Show } from "../parts/states";
import { Table } from "../parts/table";
import { Tabs } from "../parts/tabs";
import { FieldList, RuleLink, Text, Time } from "../parts/values";

type List = {
  /** Its part of the page's address. */
  item: string;
  title: string;
  query: { state: "pending" | "dead"; "set-aside"?: "true" };
  nouns: [one: string, many: string];
  none: string;
};

const PENDING: List = {
  item: "",
  title: "Pending",
  query: { state: "pending" },
  nouns: ["pending delivery", "pending deliveries"],
  none: "Nothing waits. A delivery stays here until its action has run.",
};
const LISTS: List[] = [
  PENDING,
  {
    item: "dead",
    title: "Dead letters",
    query: { state: "dead" },
    nouns: ["dead letter", "dead letters"],
    none: "There are no dead letters. A delivery comes here when its receiver refuses it for good, or its retries run out. So does a late event.",
  },
  {
    item: "late",
    title: "Late events",
    query: { state: "dead", "set-aside": "true" },
    nouns: ["event", "events"],
    none: "No event has been set aside. A rule with ev:timeFrom does that with one whose time is too late, too early or missing, and an MQTT source with a message that it cannot read.",
  },
];

export function Deliveries({ item, filter }: { item: string; filter: Filter }): VNode {
  const list = LISTS.find((other) => other.item === item) ?? PENDING;
  const query = { ...filter, ...list.query };
  const { loaded, emptied, pager } = usePages<Page<Delivery>>("deliveries", query, LIVE);
  const status = useLoad(() => get<Status>("status"), [], LIVE);
  const reload = (): void => [loaded, status].forEach((part) => part.reload());
  const tabs = LISTS.map((other) => {
    const hasTotal = !isNarrowed(filter) && !other.query["set-aside"];
    const total = hasTotal ? status.data?.[other.query.state] : undefined;
    return {
      title: total === undefined ? other.title : `${other.title} (${number(total)})`,
      href: withQuery(`#/deliveries/${other.item}`, filter),
      isCurrent: other === list,
    };
  });
  const none = isNarrowed(filter) ? `No ${list.nouns[0]} passes this filter.` : list.none;
  return (
    <>
      <Heading title="Deliveries">
        {!!loaded.data?.items.length && (
          <div class="tools">
            <ResolveAll verb="Retry" list={list} filter={filter} reload={reload} />
            <ResolveAll verb="Discard" list={list} filter={filter} reload={reload} />
          </div>
        )}
      </Heading>
      <Tabs label="State" tabs={tabs} />
      <FilterForm filter={filter} rules={useRuleNames()} actions={status.data?.busyActions ?? []} />
      <Show loaded={loaded}>
        {({ items }) =>
          items.length ? (
            <Rows items={items} isDead={list !== PENDING} reload={reload} />
          ) : (
            <Empty>{emptied ?? none}</Empty>
          )
        }
      </Show>
      {pager}
    </>
  );
}

type ResolveProps = { verb: "Retry" | "Discard"; list: List; filter: Filter; reload: () => void };

function ResolveAll({ verb, list, filter, reload }: ResolveProps): VNode {
  const target = `deliveries/${list.query.state}${verb === "Retry" ? "/retry" : ""}`;
  const method = verb === "Retry" ? "POST" : "DELETE";
  const question = (count: number): string => {
    const which = counted(count, ...list.nouns) + (isNarrowed(filter) ? " of this filter" : "");
    if (verb === "Retry") {
      return `Try ${which} ${list === PENDING ? "now? Delayed ones keep waiting." : "again?"}`;
    }
    const caveat = list === PENDING ? " An attempt that is under way may still arrive." : "";
    return `Discard ${which} for good?${caveat}`;
  };
  const report = (count: number, asked: number): string => {
    if (verb === "Discard") return `${counted(count, ...list.nouns)} discarded.`;
    const rest = count < asked ? " The others cannot be retried, or were gone by then." : "";
    return `${counted(count, ...list.nouns)} queued again.${rest}`;
  };
  const query = { ...filter, ...list.query };
  const run = (): Promise<string | undefined> =>
    runBulk({ method, target, query, verb, question, report }).finally(reload);
  return <Act label={`${verb} all`} run={run} />;
}

function Rows(props: { items: Delivery[]; isDead: boolean; reload: () => void }): VNode {
  const { items, isDead, reload } = props;
  return (
    <Table
      rows={items}
      id={(it) => it.id}
      columns={{
        Firing: ({ action, firing, event: { data, time } }) => (
          <>
            <p>
              {action ? (
                <a class="name" href={path`#/firings/${firing}`}>
                  {data.rule}
                </a>
              ) : (
                data.rule
              )}{" "}
              <Time time={time} />
            </p>
            <FieldList bindings={data.bindings} />
          </>
        ),
        Action: ({ action, setAsideBy }) => {
          if (action) return <span class="name">{actionName(action)}</span>;
          if (!setAsideBy) return "None: the rule's query failed";
          return (
            <>
              Set aside by <RuleLink name={setAsideBy} />
            </>
          );
        },
        "#Attempts": ({ attempts }) => number(attempts),
        Outcome: ({ error, nextAttempt, holdsLater, waitsBehind }) => (
          <>
            {error && (
              <p class="alarm">
                <Text text={error} />
              </p>
            )}
            {holdsLater && <p>Later deliveries of its key wait until you retry or discard it.</p>}
            {waitsBehind !== null && (
              <p>
                Waits behind a <a href="#/deliveries/dead">dead letter</a> of its key, until you
                retry or discard that.
              </p>
            )}
            {!error && !nextAttempt && waitsBehind === null && (
              <p class="muted">Under way, or behind others of its key</p>
            )}
            {nextAttempt && (
              <p>
                Next at <Time time={nextAttempt} />
              </p>
            )}
          </>
        ),
        _Tools: ({ id, action, setAsideBy, delayed }) => (
          <DeliveryActs
            id={id}
            isDead={isDead}
            isDelayed={delayed}
            isLost={!action && !setAsideBy}
            reload={reload}
          />
        ),
      }}
    />
  );
}

type ActsProps = {
  id: number;
  isDead: boolean;
  isDelayed: boolean;
  /** Whether it has nothing to try again. */
  isLost?: boolean;
  reload: () => void;
};

export function DeliveryActs({ id, isDead, isDelayed, isLost, reload }: ActsProps): VNode {
  const order = (method: string, target: string, done: string) => async () => {
    await call(method, target).finally(reload);
    return `Delivery ${id} ${done}.`;
  };
  const of = `delivery ${id}`;
  return (
    <div class="tools">
      {!isLost && (
        <Act
          label={isDelayed ? "Send now" : "Retry"}
          confirm={
            isDelayed ? "This delivery waits for the end of its ev:delay. Send it now?" : undefined
          }
          of={of}
          run={order("POST", path`deliveries/${id}/retry`, "is due now")}
        />
      )}
      <Act
        label="Discard"
        of={of}
        confirm={
          isDead
            ? "Discard this dead letter? It will not be tried again."
            : "Discard this delivery? No further attempt will start, but one that is under way may still arrive."
        }
        run={order("DELETE", path`deliveries/${id}`, "was discarded")}
      />
    </div>
  );
}
