// One firing's timeline: the quads that changed, each stage, and each attempt to deliver it.

import type { VNode } from "preact";
import { get, path } from "../api";
import { actionName, counted, number, roughly, sentence } from "../format";
import { LIVE, useLoad } from "../load";
import type { Quads } from "../model";
import type {
  Change,
  DeliveryLog,
  DeliveryLogs,
  LogLine,
  Timeline,
  TimelineCause,
} from "../schema";
import { Badge, Heading, Show, type Children, type Tone } from "../parts/states";
import { usePages } from "../parts/pages";
import { FieldList, QuadList, RowList, RuleLink, Text, Time } from "../parts/values";
import { DeliveryActs } from "./deliveries";

const STATES: Record<DeliveryLog["state"], [Tone, string]> = {
  done: ["good", "Delivered"],
  split: ["plain", "For each row"],
  pending: ["warn", "Pending"],
  dead: ["bad", "Dead letter"],
  discarded: ["plain", "Discarded"],
};

export function FiringPage({ id }: { id: string }): VNode {
  const loaded = useLoad(() => get<Timeline>(path`firings/${id}`), [id]);
  const rule = loaded.data?.event.data.rule;
  return (
    <>
      <Heading title={rule ? `Firing of ${rule}` : "Firing"} />
      <Show loaded={loaded} otherwise={<a href="#/firings">See the latest firings</a>}>
        {() => null}
      </Show>
      <ol class="timeline" aria-label="Timeline">
        {loaded.data && <Story {...loaded.data} />}
        {(loaded.data ?? loaded.error) && <Deliveries id={id} rule={rule} />}
      </ol>
      {loaded.data && (
        <details>
          <summary>The CloudEvent</summary>
          <pre>{JSON.stringify(loaded.data.event, null, 2)}</pre>
        </details>
      )}
    </>
  );
}

function Moment(props: Children & { time?: string; tone?: Tone; after?: string }): VNode {
  const { time, tone = "plain", after, children } = props;
  const gap = time && after ? Date.parse(time) - Date.parse(after) : 0;
  return (
    <li class={tone}>
      <div class="when muted">
        {time && <Time time={time} />} {gap > 0 && <small>{roughly(gap)} later</small>}
      </div>
      <div class="what">{children}</div>
    </li>
  );
}

function Story({ event, causes, change }: Timeline): VNode {
  const { data, time } = event;
  const [first, last] = [causes[0], causes.at(-1)];
  return (
    <>
      {causes.map((cause, at) => (
        <Step cause={cause} after={causes[at - 1]?.time} />
      ))}
      {first?.stage && <Deliveries id={first.id} rule={data.rule} isOfStages />}
      {change && <Write change={change} time={time} listed={data.inserted && data} />}
      <Moment time={time} after={last?.time} tone="good">
        <h2>
          <RuleLink name={data.rule} /> fired
        </h2>
        <FieldList bindings={data.bindings} />
        {data.added && <RowList added={data.added} removed={data.removed} />}
        {!change && !last && data.commit && <p class="muted">Completed by commit {data.commit}.</p>}
        {causes.length >= 16 && <p class="muted">It keeps its first cause and the 15 latest.</p>}
      </Moment>
    </>
  );
}

function Step({ cause, after }: { cause: TimelineCause; after?: string }): VNode {
  const { id, isKept, rule, time, stage, bindings, change } = cause;
  return (
    <>
      {change && <Write change={change} time={time} after={after} />}
      <Moment time={time} after={change ? undefined : after}>
        <h2>
          {stage ? `Stage ${stage} took ` : "It came from "}
          {isKept ? <a href={path`#/firings/${id}`}>{rule}</a> : rule}
        </h2>
        <FieldList bindings={bindings} />
      </Moment>
    </>
  );
}

/** A Change rule has `listed` its own quads, which may be those of several commits. */
function Write(props: { change: Change; time: string; after?: string; listed?: Quads }): VNode {
  const { change, time, after, listed } = props;
  const { commit, state } = change;
  const kept = change.state === "kept" ? change : undefined;
  const { size = 0, origin, user } = kept ?? {};
  const { inserted = [], deleted = [] } = listed ?? kept ?? {};
  const shown = inserted.length + deleted.length;
  const titles = {
    kept: `changed ${counted(size, "quad")}`,
    backfill: "was a backfill",
    forgotten: "",
  };
  return (
    <Moment time={time} after={after}>
      <h2>
        Commit {commit} {titles[state]} {user && <Badge tone="plain">by {user}</Badge>}{" "}
        {origin && <Badge tone="plain">from {origin}</Badge>}
      </h2>
      <QuadList inserted={inserted} deleted={deleted} />
      {state === "forgotten" && !shown && (
        <p class="muted">Its quads are no longer kept. Raise keep-changes to keep more.</p>
      )}
      {size > shown && (
        <p class="muted">
          {shown
            ? `Shown: ${number(shown)} that the rule, as it is now, matches.`
            : "None fits the rule as it is now."}
        </p>
      )}
    </Moment>
  );
}

/** The actions of an instance's stages are filed under the firing that started it. */
function Deliveries(props: { id: string; rule?: string; isOfStages?: boolean }): VNode {
  const { id, rule, isOfStages } = props;
  const { loaded, pager } = usePages<DeliveryLogs>(
    path`firings/${id}/deliveries`,
    {},
    LIVE,
    isOfStages ? "stages" : "after",
  );
  const { items = [], isWhole = true } = loaded.data ?? {};
  const trails = items.filter(
    (it) => !isOfStages || (it.rule === rule && it.stage && !it.timedOut),
  );
  const note = !isWhole
    ? "Older attempts are no longer kept. Raise keep-attempts to keep more."
    : loaded.data &&
      rule &&
      !items.length &&
      "No action was queued for it: it had none that applied, or the server ran with no-actions.";
  return (
    <>
      {trails.map((trail) => (
        <Moment key={trail.id} time={trail.log[0]?.time} tone={STATES[trail.state][0]}>
          <Delivery trail={trail} reload={loaded.reload} />
        </Moment>
      ))}
      {!isOfStages && rule && (loaded.error ?? note) && (
        <Moment>
          <p class="muted">{loaded.error ?? note}</p>
        </Moment>
      )}
      {pager && <Moment>{pager}</Moment>}
    </>
  );
}

function Delivery({ trail, reload }: { trail: DeliveryLog; reload: () => void }): VNode {
  const { id, action, rule, stage, timedOut, state, nextAttempt, delayed, log } = trail;
  const [tone, label] = STATES[state];
  return (
    <>
      <div class="heading">
        <h2>
          {actionName(action)} <Badge tone={tone}>{label}</Badge>
        </h2>
        {(state === "dead" || state === "pending") && (
          <DeliveryActs id={id} isDead={state === "dead"} isDelayed={delayed} reload={reload} />
        )}
      </div>
      {stage && (
        <p class="muted">
          Since stage {stage} of <RuleLink name={rule} /> {timedOut ? "timed out" : "was complete"}.
        </p>
      )}
      <ol class="attempts">
        {log
          .filter(({ what }) => what !== "queued")
          .map((line) => (
            <li class={line.what === "failed" ? "alarm" : undefined}>
              <Time time={line.time} /> <Outcome line={line} />
            </li>
          ))}
        {state === "pending" && (
          <li class="muted">
            {nextAttempt ? (
              <>
                The next attempt is at <Time time={nextAttempt} />.
              </>
            ) : (
              "It is under way, or waits behind earlier firings of its key."
            )}
          </li>
        )}
      </ol>
    </>
  );
}

function Outcome({ line }: { line: LogLine }): VNode {
  switch (line.what) {
    case "succeeded":
    case "failed":
      return (
        <>
          <Text text={sentence(line.answer || line.what)} most={400} />{" "}
          <span class="muted">({number(line.millis)} ms)</span>
        </>
      );
    case "split":
      return <>Its query found {counted(line.rows, "row")}</>;
    default:
      return <>{sentence(line.what)} by request</>;
  }
}
