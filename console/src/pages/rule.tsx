// One rule: how it is built, what waits in it, and why it did not fire.

import type { VNode } from "preact";
import { call, get, path, withQuery } from "../api";
import { counted, number, sentence, some } from "../format";
import { LIVE, useLoad } from "../load";
import type { Backfill, Miss, RuleDetail, RuleVersions } from "../schema";
import { Act, ask } from "../parts/acts";
import { Diagram } from "../parts/diagram";
import { Empty, Heading, Notice, Section, Show } from "../parts/states";
import { Table } from "../parts/table";
import { FieldList, Text, Time } from "../parts/values";
import { draw } from "./drawing";
import { LatestFirings } from "./firings";
import { InstanceList } from "./instances";
import { DeadLettersLink, State } from "./rule-list";
import { ViewGraph } from "./views";

type Props = { rule: RuleDetail; reload: () => void };

export function RulePage({ name }: { name: string }): VNode {
  const loaded = useLoad(() => get<RuleDetail>(path`rules/${name}`), [name], LIVE);
  const { data, reload } = loaded;
  return (
    <>
      <Heading title={name}>
        {data && <State rule={data} />}
        {data && <Switches rule={data} reload={reload} />}
      </Heading>
      <Show loaded={loaded} otherwise={<a href="#/rules">See all rules</a>}>
        {(rule) => (
          <>
            <Facts rule={rule} />
            <Diagram
              drawing={draw(rule.kind, rule.outline, rule)}
              version={JSON.stringify(rule.outline)}
            />
            {rule.into ? <ViewGraph graph={rule.into} /> : <Activity rule={rule} />}
          </>
        )}
      </Show>
    </>
  );
}

function Activity({ rule }: { rule: RuleDetail }): VNode {
  const filter = { rule: rule.name };
  const search = (page: string): VNode => <a href={withQuery(`#/${page}`, filter)}>Search all</a>;
  return (
    <>
      <Section title="Latest firings" tools={search("firings")}>
        <LatestFirings rule={rule.name}>None is kept. {nextStep(rule)}</LatestFirings>
      </Section>
      <Misses rule={rule} />
      {rule.kind === "Complex" && (
        <Section title="Open instances" tools={search("instances")}>
          <InstanceList filter={filter} limit={10} />
        </Section>
      )}
      {rule.outdatedInstances > 0 && <EarlierVersions name={rule.name} />}
    </>
  );
}

/** What would make it fire. */
function nextStep({ name, kind, active }: RuleDetail): VNode | string {
  if (!active) return "Activate it first.";
  if (kind === "Timer") return "It fires when its time comes.";
  if (kind === "External") return `It fires for events that are posted to /-/events/${name}.`;
  if (kind === "Table") return "It fires when a change to a row of its table is committed.";
  if (kind === "Complex" || kind === "Stream") {
    return "Open the rules that the diagram starts with, and see whether those fire.";
  }
  return (
    <>
      <a href="#/sparql">Send an update</a> that really changes a quad of its pattern.
    </>
  );
}

function Switches({ rule, reload }: Props): VNode {
  const { name, active, kind, awaitedBy } = rule;
  const turn = async (): Promise<string> => {
    const verb = active ? "deactivate" : "activate";
    const { affects } = await call<RuleDetail>("POST", path`rules/${name}/${verb}`);
    reload();
    const effect = affects.length ? ` Its events no longer reach ${affects.join(", ")}.` : "";
    return `${name} is ${active ? "inactive" : "active"}.${effect}`;
  };
  const backfill = async (): Promise<string | undefined> => {
    const run = (query: string): Promise<Backfill> =>
      call("POST", path`rules/${name}/backfill` + query);
    const { count, firings = { count, exact: false } } = await run("?dry-run=true");
    if (!count) return "The store holds nothing that this rule matches.";
    const matches = `The store has ${counted(count, "match", "matches")}`;
    if (!firings.count) return `${matches}, but none passes the rule's conditions.`;
    const times = (firings.exact ? "" : "up to ") + counted(firings.count, "time");
    const question = `${matches}. Fire ${name} ${times}, and run its actions?`;
    if (!(await ask(question, "Backfill"))) return undefined;
    const done = await run("");
    reload();
    return `${name} was given ${counted(done.count, "match", "matches")}.`;
  };
  const waiting = rule.openInstances + rule.windowEvents + rule.heldEvents + rule.gatheredFirings;
  const costs = [
    waiting &&
      `That drops ${counted(waiting, "open instance or waiting event", "open instances or waiting events")}.`,
    awaitedBy.length &&
      `Its events will no longer reach ${some(awaitedBy)}, where their absence then always holds.`,
  ].filter((it) => typeof it === "string");
  return (
    <div class="tools">
      {active && ["Insert", "Change", "Appear", "Violation"].includes(kind) && (
        <Act label="Backfill" run={backfill} />
      )}
      <Act
        label={active ? "Deactivate" : "Activate"}
        run={turn}
        confirm={active && costs.length ? `Deactivate ${name}? ${costs.join(" ")}` : undefined}
      />
      <a class="button" href={withQuery("#/edit/saved", { graph: rule.outline.graph })}>
        Open its Turtle
      </a>
    </div>
  );
}

function Facts({ rule }: { rule: RuleDetail }): VNode {
  const facts = [
    `${rule.kind} rule`,
    !rule.into &&
      `${counted(rule.firings, "firing")} and ${counted(rule.delivered, "delivery", "deliveries")}`,
    rule.windowEvents > 0 && `${counted(rule.windowEvents, "event")} in windows`,
    rule.heldEvents > 0 && `${counted(rule.heldEvents, "event")} behind a condition`,
    rule.outdatedInstances > 0 &&
      `${counted(rule.outdatedInstances, "instance")} of an earlier version`,
    rule.switched && "switched against its ev:isActive",
  ];
  const { name, retrying, deadLetters, lastError: own, lastDeliveryError: other } = rule;
  return (
    <>
      <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
      {rule.affects.length > 0 && (
        <Notice tone="warn">
          It is inactive, so its events do not reach {rule.affects.join(", ")}.
        </Notice>
      )}
      {rule.awaitsInactive.length > 0 && (
        <Notice tone="warn">
          It gets no events of {rule.awaitsInactive.join(", ")}, which must be activated first.
          Until then, their absence always holds.
        </Notice>
      )}
      {own && (
        <Notice tone="warn">
          Last error, at <Time time={own.time} />: <Text text={own.error} most={400} />
        </Notice>
      )}
      {retrying + deadLetters > 0 && (
        <Notice tone="warn">
          <p class="tools">
            {retrying > 0 && (
              <a href={withQuery("#/deliveries", { rule: name })}>
                {counted(retrying, "delivery waits", "deliveries wait")} for a retry
              </a>
            )}
            {deadLetters > 0 && <DeadLettersLink rule={rule} />}
          </p>
          {other && (
            <p>
              The last attempt that failed, at <Time time={other.time} />:{" "}
              <Text text={other.error} most={400} />
            </p>
          )}
        </Notice>
      )}
    </>
  );
}

function Misses({ rule: { active, misses, samples } }: { rule: RuleDetail }): VNode {
  const reasons = Object.entries(misses).sort(([, a], [, b]) => b - a);
  return (
    <Section title="Why it did not fire">
      {reasons.length ? (
        <Table
          rows={reasons}
          id={([reason]) => reason}
          columns={{
            Reason: ([reason]) => <code class="name">{reason}</code>,
            "#Events": ([, count]) => number(count),
            Latest: ([reason]) => (
              <Samples samples={samples.filter((miss) => miss.reason === reason).reverse()} />
            ),
          }}
        />
      ) : (
        <Empty>
          {active
            ? "No miss is counted. An event or a quad that lacks the rule's constants may never reach it, and is then not counted."
            : "It is inactive, so no event reaches it."}
        </Empty>
      )}
    </Section>
  );
}

function Samples({ samples }: { samples: Miss[] }): VNode {
  return (
    <>
      {samples.map(({ time, explanation, bindings }, at) => (
        <>
          {explanation !== samples[at - 1]?.explanation && (
            <p class="explanation">
              <Text text={sentence(explanation)} most={400} />
            </p>
          )}
          <p>
            <Time time={time} /> <FieldList bindings={bindings} />
          </p>
        </>
      ))}
    </>
  );
}

function EarlierVersions({ name }: { name: string }): VNode {
  const loaded = useLoad(() => get<RuleVersions>(path`rules/${name}/versions`), [name], 2 * LIVE);
  return (
    <Section title="Earlier versions">
      <Show loaded={loaded}>
        {({ items }) =>
          items.map(({ replaced, instances, outline, turtle }) => (
            <div key={replaced} class="stack">
              <p>
                {counted(instances, "instance finishes", "instances finish")} under the version that
                was replaced at <Time time={replaced} />.
              </p>
              <Diagram drawing={draw("Complex", outline)} version={replaced} />
              <details>
                <summary>Its Turtle</summary>
                <pre>{turtle}</pre>
              </details>
            </div>
          ))
        }
      </Show>
    </Section>
  );
}
