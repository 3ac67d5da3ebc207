// The open instances of complex events.

import type { VNode } from "preact";
import { call, path } from "../api";
import { counted } from "../format";
import { LIVE } from "../load";
import type { Page } from "../model";
import type { Instance } from "../schema";
import { Act } from "../parts/acts";
import { runBulk } from "../parts/bulk";
import { FilterForm, isNarrowed, useRuleNames, type Filter } from "../parts/filter";
import { usePages } from "../parts/pages";
import { Badge, Empty, Heading, Show } from "../parts/states";
import { Table } from "../parts/table";
import { FieldList, RuleLink, Time } from "../parts/values";

export function InstancesPage({ filter }: { filter: Filter }): VNode {
  return (
    <>
      <Heading title="Instances" />
      <FilterForm filter={filter} rules={useRuleNames(({ kind }) => kind === "Complex")} />
      <InstanceList filter={filter} limit={25} />
    </>
  );
}

export function InstanceList({ filter, limit }: { filter: Filter; limit: number }): VNode {
  const query = { ...filter, limit };
  const { loaded, emptied, pager } = usePages<Page<Instance>>("instances", query, LIVE);
  const { rule, ...search } = filter;
  const none = isNarrowed(search)
    ? "No open instance passes this filter. About finds whole values, and not parts of them."
    : "None is open. One starts when the first stage of a complex event takes an event.";
  return (
    <>
      <Show loaded={loaded}>
        {({ items }) =>
          items.length ? (
            <>
              <Rows items={items} hasOneRule={!!rule} reload={loaded.reload} />
              {rule && items.length > 1 && (
                <AbortAll rule={rule} search={search} reload={loaded.reload} />
              )}
            </>
          ) : (
            <Empty>{emptied ?? none}</Empty>
          )
        }
      </Show>
      {pager}
    </>
  );
}

function AbortAll(props: { rule: string; search: Filter; reload: () => void }): VNode {
  const { rule, search, reload } = props;
  const which = isNarrowed(search) ? "of this filter" : `of ${rule}`;
  const run = (): Promise<string | undefined> =>
    runBulk({
      method: "DELETE",
      target: path`rules/${rule}/instances`,
      query: search,
      verb: "Abort",
      question: (count) => `Abort ${counted(count, "instance")} ${which}? No action will run.`,
      report: (count) => `${counted(count, "instance was", "instances were")} aborted.`,
    }).finally(reload);
  return (
    <div class="tools end">
      <Act label="Abort all" run={run} />
    </div>
  );
}

function Rows(props: { items: Instance[]; hasOneRule: boolean; reload: () => void }): VNode {
  const { items, hasOneRule, reload } = props;
  const abort = async (id: number): Promise<string> => {
    await call("DELETE", path`instances/${id}`).finally(reload);
    return `Instance ${id} was aborted.`;
  };
  return (
    <Table<Instance>
      rows={items}
      id={(it) => it.id}
      columns={{
        ...(!hasOneRule && { Rule: ({ rule }) => <RuleLink name={rule} /> }),
        Stage: ({ stage, checking, replaced }) => (
          <>
            {stage} {checking && <Badge tone="warn">awaits a condition</Badge>}{" "}
            {replaced && <Badge tone="plain">earlier version</Badge>}
          </>
        ),
        Fields: ({ bindings }) => <FieldList bindings={bindings} />,
        Started: ({ started }) => <Time time={started} />,
        Deadline: ({ deadline }) => deadline && <Time time={deadline} />,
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
  );
}
