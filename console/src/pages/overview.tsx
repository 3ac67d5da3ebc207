// Rates, the backlog, the store's health, and all rules.

import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { get } from "../api";
import { counted, number, sentence } from "../format";
import { LIVE, useLoad } from "../load";
import type { Status } from "../schema";
import { Badge, Heading, Notice, Show } from "../parts/states";
import { OpenServer } from "../parts/open-server";
import { useSession } from "../session";
import { RuleList } from "./rule-list";

type Total = "commit" | "firings" | "delivered" | "failed";

/** How many readings a chart has, and how many the figure beside it spans. */
const [READINGS, SPAN] = [60, 4];

export function Overview(): VNode {
  const readings = useRef<Status[]>([]);
  const read = async (): Promise<Status> => {
    const status = await get<Status>("status");
    readings.current = [...readings.current, status].slice(-READINGS);
    return status;
  };
  const rate = (title: string, total: Total, note: string): VNode => (
    <Rate title={title} note={note} readings={readings.current} total={total} />
  );
  return (
    <>
      <Heading title="Overview" />
      <OpenServer />
      <Show loaded={useLoad(read, [], LIVE)}>
        {(status) => (
          <>
            <Alarms status={status} />
            <div class="tiles">
              {rate("Writes", "commit", `last commit ${number(status.commit)}`)}
              {rate("Firings", "firings", `${number(status.firings)} by the present rules`)}
              {rate("Deliveries", "delivered", `${counted(status.failed, "attempt")} failed`)}
              <Backlog status={status} />
              <Store status={status} />
            </div>
          </>
        )}
      </Show>
      <RuleList />
    </>
  );
}

function Rate(props: { title: string; note: string; readings: Status[]; total: Total }): VNode {
  const { title, note, readings, total } = props;
  // A total falls when a rule goes.
  const between = (from?: Status, to?: Status): number =>
    from?.isWhole && to?.isWhole && from !== to
      ? (Math.max(to[total] - from[total], 0) * 1_000) /
        (Date.parse(to.time) - Date.parse(from.time))
      : 0;
  const rates = readings.slice(1).map((it, at) => between(readings[at], it));
  const [top, start] = [Math.max(...rates, 1), READINGS - 1 - rates.length];
  const points = rates.map((rate, at) => `${start + at},${21 - (20 * rate) / top}`);
  const latest = between(readings.at(-SPAN) ?? readings[0], readings.at(-1));
  return (
    <div class="tile">
      <h2>{title}</h2>
      <p>
        <strong>{rates.length ? number(latest) : "–"}</strong> a second
      </p>
      <svg viewBox={`0 0 ${READINGS - 2} 22`} preserveAspectRatio="none" aria-hidden="true">
        <polyline points={points.join(" ")} />
      </svg>
      <p class="muted">{note}</p>
    </div>
  );
}

function Backlog({ status }: { status: Status }): VNode {
  return (
    <div class="tile">
      <h2>Backlog</h2>
      <a href="#/deliveries">
        <strong>{number(status.pending)}</strong> pending
      </a>
      <a href="#/deliveries/dead" class={status.dead ? "alarm" : undefined}>
        <strong>{number(status.dead)}</strong> dead
      </a>
    </div>
  );
}

function Store({ status: { store, diskFull, limits } }: { status: Status }): VNode {
  const isSound = !store.error && !diskFull;
  return (
    <div class="tile">
      <h2>Store</h2>
      <p>
        <Badge tone={isSound ? "good" : "bad"}>{isSound ? "Healthy" : "Takes no writes"}</Badge>
      </p>
      <p>
        {store.upstream ?? "Embedded"}, served at <code>/{useSession().dataset}</code>
      </p>
      <p class="muted">{number((limits["max-memory"]?.used ?? 0) / 1e6)} MB of memory</p>
    </div>
  );
}

function Alarms({ status }: { status: Status }): VNode {
  const { store, diskFull, isWhole, actions, limits } = status;
  // The others are full in the usual course of things.
  const tight = Object.entries(limits).filter(
    ([name, { used, limit }]) => /^max-(?!journal)/.test(name) && used >= 0.8 * limit,
  );
  return (
    <>
      {store.error && (
        <Notice tone="bad">
          {sentence(store.error)}. Check that the store runs at {store.upstream}.
        </Notice>
      )}
      {diskFull && (
        <Notice tone="bad">
          The disk is full. Free some space, and writes go on by themselves.
        </Notice>
      )}
      {!isWhole && (
        <Notice tone="warn">
          Some partitions have no worker, and are missing from these figures.{" "}
          <a href="#/cluster">See the cluster</a>.
        </Notice>
      )}
      {!actions && (
        <Notice tone="warn">
          Firings are recorded, and no action runs. Start without <code>--no-actions</code> to send
          them.
        </Notice>
      )}
      {tight.map(([name, { used, limit }]) => (
        <Notice tone="warn">
          <code>{name}</code> is at {number(used)} of {number(limit)}. Raise that setting, or lower
          the load.
        </Notice>
      ))}
    </>
  );
}
