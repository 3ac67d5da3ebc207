// One rule: how it is built, what waits in it, and why it did not fire.

import type { VNode } from "preact";
import { call, get, path, withQuery } from "../api";
import { counted, number, sentence, some } from "../format";
import { LIVE, useLoad } from "../load";
import type { Page } from "../model";
import type { Instance, RuleDetail } from "../schema";
import { Act, ask } from "../parts/acts";
import { Diagram } from "../parts/diagram";
import { Badge, Empty, Heading, Notice, Section, Show } from "../parts/states";
import { Table, usePages } from "../parts/table";
import { FieldList, Text, Time } from "../parts/values";
import { draw } from "./drawing";
import { LatestFirings } from "./firings";
import { State } from "./rule-list";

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
            <Diagram drawing={draw(rule)} version={JSON.stringify(rule.outline)} />
            <Section
              title="Latest firings"
              tools={<a href={withQuery("#/firings", { rule: name })}>See all</a>}
            >
              <LatestFirings rule={name}>There are none. {nextStep(rule)}</LatestFirings>
            </Section>
            <Misses rule={rule} />
            {rule.kind === "Complex" && <Instances rule={rule} reload={reload} />}
          </>
        )}
      </Show>
    </>
  );
}

/** What would make it fire. */
function nextStep({ name, kind, active }: RuleDetail): VNode | string {
  if (!active) return "Activate it first.";
  if (kind === "View") return "A view keeps its graph current, and does not fire.";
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
    const run = (query: string): Promise<{ count: number }> =>
      call("POST", path`rules/${name}/backfill` + query);
    const { count } = await run("?dry-run=true");
    if (!count) return "The store holds nothing that this rule matches.";
    const question = `Fire ${name} for ${counted(count, "match", "matches")} in the store? Its actions will run for each match that passes its conditions and its limits on firing, which this count does not heed.`;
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
    `${counted(rule.firings, "firing")} and ${counted(rule.delivered, "delivery", "deliveries")} since the server last started`,
    rule.windowEvents > 0 && `${counted(rule.windowEvents, "event")} in windows`,
    rule.heldEvents > 0 && `${counted(rule.heldEvents, "event")} behind a condition`,
    rule.outdatedInstances > 0 &&
      `${counted(rule.outdatedInstances, "instance")} of an earlier version`,
    rule.switched && "switched against its ev:isActive",
  ];
  const { lastError: own, lastDeliveryError: other } = rule;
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
      {other && (
        <Notice tone="warn">
          {counted(rule.failed, "attempt")} to deliver failed, the last at{" "}
          <Time time={other.time} />: <Text text={other.error} most={400} />.{" "}
          <a href="#/deliveries">See the deliveries</a>
        </Notice>
      )}
    </>
  );
}

function Misses({ rule: { active, misses, samples } }: { rule: RuleDetail }): VNode {
  const reasons = Object.entries(misses).sort(([, a], [, b]) => b - a);
  const latest = (reason: string): typeof samples =>
    samples.filter((it) => it.reason === reason).reverse();
  return (
    <Section title="Why it did not fire">
      {reasons.length ? (
        <Table
          rows={reasons}
          id={([reason]) => reason}
          columns={{
            Reason: ([reason]) => sentence(latest(reason)[0]?.explanation ?? reason),
            "#Events": ([, count]) => number(count),
            Latest: ([reason]) =>
              latest(reason).map(({ time, bindings }) => (
                <p>
                  <Time time={time} /> <FieldList bindings={bindings} />
                </p>
              )),
          }}
        />
      ) : (
        <Empty>
          {active
            ? "Since the server last started, it has turned down no event that reached it. An event or a quad that lacks the rule's constants may never reach it, and is then not counted."
            : "It is inactive, so no event reaches it."}
        </Empty>
      )}
    </Section>
  );
}

function Instances({ rule: { name, openInstances }, reload }: Props): VNode {
  const { loaded, pager } = usePages<Page<Instance>>("instances", { rule: name, limit: 10 }, LIVE);
  const abort = async (id: number): Promise<string> => {
    await call("DELETE", path`instances/${id}`);
    [loaded.reload, reload].forEach((it) => it());
    return `Instance ${id} was aborted.`;
  };
  const abortAll = async (): Promise<string> => {
    const { count } = await call<{ count: number }>("DELETE", path`rules/${name}/instances`);
    [loaded.reload, reload].forEach((it) => it());
    return `${counted(count, "instance was", "instances were")} aborted.`;
  };
  const question = `Abort every instance of ${name}, also any that opens meanwhile? No action will run.`;
  const tools = openInstances > 1 && <Act label="Abort all" run={abortAll} confirm={question} />;
  return (
    <Section title="Open instances" tools={tools}>
      <Show loaded={loaded}>
        {({ items }) =>
          items.length ? (
            <Table
              rows={items}
              id={(it) => it.id}
              columns={{
                Stage: (it) => (
                  <>
                    {it.stage} {it.checking && <Badge tone="warn">awaits a condition</Badge>}
                  </>
                ),
                Fields: (it) => <FieldList bindings={it.bindings} />,
                Deadline: (it) => it.deadline && <Time time={it.deadline} />,
                _Abort: ({ id }) => (
                  <Act
                    label="Abort"
                    of={`instance ${id}`}
                    confirm="Abort this instance? It will not fire, and no action runs."
                    run={() => abort(id)}
                  />
                ),
              }}
            />
          ) : (
            <Empty>None is open. One starts when the first stage takes an event.</Empty>
          )
        }
      </Show>
      {pager}
    </Section>
  );
}
