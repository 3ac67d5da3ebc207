// The latest firings, as they come.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, path } from "../api";
import { counted } from "../format";
import { LIVE, useLoad } from "../load";
import type { Page } from "../model";
import type { Firing } from "../schema";
import { FilterForm, isNarrowed, useRuleNames, type Filter } from "../parts/filter";
import { usePages } from "../parts/pages";
import { Empty, Heading, Show, type Children } from "../parts/states";
import { Table } from "../parts/table";
import { FieldList, Time } from "../parts/values";

export function Firings({ filter }: { filter: Filter }): VNode {
  const [isLive, setLive] = useState(true);
  const query = { ...filter, order: "newest", limit: 50 };
  const every = isLive ? LIVE / 2 : undefined;
  const { loaded, emptied, pager } = usePages<Page<Firing>>("firings", query, every);
  const none = isNarrowed(filter) ? (
    "No kept firing passes this filter. About finds whole values, and not parts of them."
  ) : (
    <>
      Nothing has fired yet. <a href="#/sparql">Send an update</a> that a rule watches for, and it
      shows here.
    </>
  );
  return (
    <>
      <Heading title="Firings">
        <div class="tools">
          <label>
            <input type="checkbox" checked={isLive} onChange={() => setLive(!isLive)} /> Live
          </label>
        </div>
      </Heading>
      <FilterForm filter={filter} rules={useRuleNames(({ kind }) => kind !== "View")} />
      <Show loaded={loaded}>
        {({ items }) =>
          items.length ? <FiringRows firings={items} /> : <Empty>{emptied ?? none}</Empty>
        }
      </Show>
      {pager}
    </>
  );
}

/** Its children stand in for an empty list. */
export function LatestFirings({ rule, children }: Children & { rule: string }): VNode {
  const load = (): Promise<Page<Firing>> => get("firings", { rule, order: "newest", limit: 5 });
  return (
    <Show loaded={useLoad(load, [rule], LIVE)}>
      {({ items }) => (items.length ? <FiringRows firings={items} /> : <Empty>{children}</Empty>)}
    </Show>
  );
}

export function FiringRows({ firings }: { firings: Firing[] }): VNode {
  return (
    <Table
      rows={firings}
      id={(it) => it.id}
      columns={{
        Firing: ({ id, data }) => (
          <a class="name" href={path`#/firings/${id}`}>
            {data.rule}
          </a>
        ),
        Time: ({ time }) => <Time time={time} />,
        Fields: ({ data: { bindings, inserted, deleted = [] } }) =>
          inserted && !Object.keys(bindings).length ? (
            counted(inserted.length + deleted.length, "changed quad")
          ) : (
            <FieldList bindings={bindings} />
          ),
        "#Commit": ({ data }) => data.commit,
      }}
    />
  );
}
