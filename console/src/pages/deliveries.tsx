// Deliveries that wait, and dead letters.

import type { VNode } from "preact";
import { call, get, path } from "../api";
import { actionName, counted, number } from "../format";
import { LIVE, useLoad } from "../load";
import type { Page } from "../model";
import type { DeadLetterCount, Delivery, Status } from "../schema";
import { Act } from "../parts/acts";
import { Empty, Heading, Show } from "../parts/states";
import { Table, usePages } from "../parts/table";
import { FieldList, Text, Time } from "../parts/values";

export function Deliveries({ isDead }: { isDead: boolean }): VNode {
  const state = isDead ? "dead" : "pending";
  const { loaded, pager, isFirst } = usePages<Page<Delivery>>("deliveries", { state }, LIVE);
  const status = useLoad(() => get<Status>("status"), [], LIVE);
  const { pending = 0, dead = 0 } = status.data ?? {};
  const reload = (): void => [loaded, status].forEach((it) => it.reload());
  const all = (method: string, target: string, done: string) => async () => {
    const { count } = await call<DeadLetterCount>(method, target);
    reload();
    const note = " One whose rule's query failed can only be discarded.";
    return `${counted(count, "dead letter")} ${done}.${method === "POST" && count < dead ? note : ""}`;
  };
  const empty = isDead
    ? "There are no dead letters. A delivery comes here when its receiver refuses it for good, or its retries run out. So does an event that is too late for a rule."
    : "Nothing waits. A delivery stays here until its action has run.";
  return (
    <>
      <Heading title="Deliveries">
        {isDead && dead > 0 && (
          <div class="tools">
            <Act
              label="Retry all"
              confirm={`Send ${counted(dead, "dead letter")} again?`}
              run={all("POST", "deliveries/dead/retry", "queued again")}
            />
            <Act
              label="Discard all"
              confirm={`Discard ${counted(dead, "dead letter")} for good?`}
              run={all("DELETE", "deliveries/dead", "discarded")}
            />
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
            <Rows items={items} reload={reload} />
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

function Rows({ items, reload }: { items: Delivery[]; reload: () => void }): VNode {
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
            <FieldList fields={data.fields} />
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
        _Tools: ({ id, action, setAsideBy }) => (
          <DeliveryActs id={id} isLost={!action && !setAsideBy} reload={reload} />
        ),
      }}
    />
  );
}

/** One that `isLost` has nothing to try again. */
export function DeliveryActs(props: { id: number; isLost?: boolean; reload: () => void }): VNode {
  const { id, isLost, reload } = props;
  const order = (method: string, target: string, done: string) => async () => {
    await call(method, target).finally(reload);
    return `Delivery ${id} ${done}.`;
  };
  const of = `delivery ${id}`;
  return (
    <div class="tools">
      {!isLost && (
        <Act
          label="Retry"
          of={of}
          run={order("POST", path`deliveries/${id}/retry`, "is due now")}
        />
      )}
      <Act
        label="Discard"
        of={of}
        confirm="Discard this delivery? It will never be sent."
        run={order("DELETE", path`deliveries/${id}`, "was discarded")}
      />
    </div>
  );
}
