// The latest firings, as they come.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, path, withQuery } from "../api";
import { counted } from "../format";
import { LIVE, useLoad } from "../load";
import type { Page } from "../model";
import type { Firing, Rules } from "../schema";
import { Empty, Heading, Show, type Children } from "../parts/states";
import { Table, usePages } from "../parts/table";
import { FieldList, Time } from "../parts/values";

export function Firings({ query }: { query: URLSearchParams }): VNode {
  const rule = query.get("rule") ?? "";
  const [isLive, setLive] = useState(true);
  const names = useLoad(() => get<Rules>("rules"), []).data?.items.map(({ name }) => name) ?? [];
  const choose = (name: string): void => location.assign(withQuery("#/firings", { rule: name }));
  return (
    <>
      <Heading title="Firings">
        <div class="tools">
          <select aria-label="Rule" value={rule} onChange={(it) => choose(it.currentTarget.value)}>
            <option value="">All rules</option>
            {[...new Set([...names, rule])].map(
              (name) => name && <option key={name}>{name}</option>,
            )}
          </select>
          <label>
            <input type="checkbox" checked={isLive} onChange={() => setLive(!isLive)} /> Live
          </label>
        </div>
      </Heading>
      <Pages key={rule} rule={rule} isLive={isLive} />
    </>
  );
}

function Pages({ rule, isLive }: { rule: string; isLive: boolean }): VNode {
  const query = { rule, order: "newest", limit: 50 };
  const { loaded, pager } = usePages<Page<Firing>>("firings", query, isLive ? LIVE / 2 : undefined);
  return (
    <>
      <Show loaded={loaded}>
        {({ items }) =>
          items.length ? (
            <FiringRows firings={items} />
          ) : (
            <Empty>
              {rule ? `No firing of ${rule} is kept.` : "Nothing has fired yet."}{" "}
              <a href="#/sparql">Send an update</a> that a rule watches for, and it shows here.
            </Empty>
          )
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
