// Deliveries that wait, and dead letters.

import type { VNode } from "preact";
import { call, get, path, withQuery, type Query } from "../api";
import { actionName, counted, number } from "../format";
import { LIVE, useLoad } from "../load";
import type { Page } from "../model";
import type { DeadLetterCount, Delivery, Status } from "../schema";
import { Act, ask } from "../parts/acts";
import { Empty, Heading, Show } from "../parts/states";
import { Table, usePages } from "../parts/table";
import { FieldList, Text, Time } from "../parts/values";

export function Deliveries({ isDead }: { isDead: boolean }): VNode {
  const state = isDead ? "dead" : "pending";
  const { loaded, pager, isFirst } = usePages<Page<Delivery>>("deliveries", { state }, LIVE);
  const status = useLoad(() => get<Status>("status"), [], LIVE);
  const { pending = 0, dead = 0 } = status.data ?? {};
  const reload = (): void => [loaded, status].forEach((it) => it.reload());
  /** It takes just those that it has asked about. */
  const all = (verb: "Retry" | "Discard") => async (): Promise<string | undefined> => {
    const [method, target] =
      verb === "Retry" ? ["POST", "deliveries/dead/retry"] : ["DELETE", "deliveries/dead"];
    const run = (query: Query): Promise<DeadLetterCount> => call(method, withQuery(target, query));
    const asked = await run({ "dry-run": "true" });
    if (!asked.count) return "There are no dead letters any more.";
    const letters = counted(asked.count, "dead letter");
    const question = verb === "Retry" ? `Send ${letters} again?` : `Discard ${letters} for good?`;
    if (!(await ask(question, `${verb} all`))) return undefined;
    const { count } = await run({ "as-of": asked.asOf }).finally(reload);
    if (verb === "Discard") return `${counted(count, "dead letter")} discarded.`;
    const rest = count < asked.count ? " The others cannot be retried, or were gone by then." : "";
    return `${counted(count, "dead letter")} queued again.${rest}`;
  };
  const empty = isDead
    ? "There are no dead letters. A delivery comes here when its receiver refuses it for good, or its retries run out. So does an event that is too late for a rule."
    : "Nothing waits. A delivery stays here until its action has run.";
  return (
    <>
      <Heading title="Deliveries">
        {isDead && dead > 0 && (
          <div class="tools">
            <Act label="Retry all" run={all("Retry")} />
            <Act label="Discard all" run={all("Discard")} />
          </div>
        )}
      </Heading>
      <nav class="tabs" aria-label="State">
        <a href="#/deliveries" aria-current={!isDead}>
          Pending {status.data && `(${number(pending)})`}
        </a>
        <a href="#/deliveries/dead" aria-current={isDead}>
          Dead letters {status.data && `(${number(dead)})`}
        </a>
      </nav>
      <Show loaded={loaded}>
        {({ items }) =>
          items.length ? (
            <Rows items={items} isDead={isDead} reload={reload} />
          ) : (
            <Empty>
              {isFirst ? empty : "This page has emptied. Go to the one before."}{" "}
              <a href="#/firings">See the firings</a>
            </Empty>
          )
        }
      </Show>
      {pager}
    </>
  );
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
          return setAsideBy ? `None: ${setAsideBy} set it aside` : "None: the rule's query failed";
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
