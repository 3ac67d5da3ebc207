// Who has changed a resource, which writes went past Triplewire, and which were refused.

import type { VNode } from "preact";
import { call, get, path, withQuery } from "../api";
import { counted, number } from "../format";
import { LIVE, useLoad } from "../load";
import type { Commit, Commits, Reconciled, Reverted, Status } from "../schema";
import { Act } from "../parts/acts";
import { FilterForm } from "../parts/filter";
import { usePages } from "../parts/pages";
import { Empty, Heading, Notice, Show } from "../parts/states";
import { Table } from "../parts/table";
import { Tabs } from "../parts/tabs";
import { QuadList, Time, Writer } from "../parts/values";
import { useSession } from "../session";
import { RefusalList } from "./refusals";

const TABS = [
  { item: "", title: "All", right: "read" },
  { item: "outside", title: "Outside writes", right: "read" },
  { item: "refused", title: "Refused writes", right: "rules" },
] as const;

export function CommitsPage({ item, about }: { item: string; about?: string }): VNode {
  const { rights } = useSession();
  const allowed = TABS.filter(({ right }) => rights.includes(right));
  const current = (allowed.find((tab) => tab.item === item) ?? allowed[0])?.item;
  const tabs = allowed.map((tab) => ({
    title: tab.title,
    href: withQuery(`#/commits/${tab.item}`, { about }),
    isCurrent: tab.item === current,
  }));
  return (
    <>
      <Heading title="Commits" />
      <Tabs label="Kind of write" tabs={tabs} />
      {current === "outside" && rights.includes("rules") && <Reconciling />}
      {current === "refused" ? (
        <RefusalList />
      ) : (
        <CommitList about={about} isOutside={current === "outside"} />
      )}
    </>
  );
}

function Reconciling(): VNode | undefined {
  const { data, reload } = useLoad(() => get<Status>("status"), [], 2 * LIVE);
  if (!data) return undefined;
  const { upstream, reconciled } = data.store;
  if (!upstream) return <p class="muted">The embedded store has no other writers.</p>;
  const scan = async (): Promise<string> => {
    const { inserted, deleted } = await call<Reconciled>("POST", "reconcile").finally(reload);
    return `The scan found ${counted(inserted, "quad")} inserted and ${number(deleted)} deleted.`;
  };
  return (
    <div class="heading">
      <p class="muted">
        Scans of {upstream} find what others have changed in the quads that rules read.{" "}
        {reconciled ? (
          <>
            The last one ended at <Time time={reconciled} />.
          </>
        ) : (
          "None has ended since this server started."
        )}
      </p>
      <Act label="Scan now" run={scan} />
    </div>
  );
}

function CommitList({ about, isOutside }: { about?: string; isOutside: boolean }): VNode {
  const query = { about, order: "newest", origin: isOutside ? "outside" : undefined };
  const { loaded, emptied, pager } = usePages<Commits>("commits", query, LIVE);
  const noun = isOutside ? "outside write" : "commit";
  const none = about ? `No kept ${noun} has changed this resource.` : `No ${noun} is kept.`;
  return (
    <>
      <FilterForm filter={{ about }} />
      <Show loaded={loaded}>
        {({ items, next, completeAfter }) => (
          <>
            {items.length ? (
              <CommitRows commits={items} reload={loaded.reload} />
            ) : (
              <Empty>{emptied ?? none}</Empty>
            )}
            {completeAfter > 0 && !next && (
              <Notice tone="plain">
                Commits up to {number(completeAfter)} may be missing, since their changes are no
                longer kept or were never known.
              </Notice>
            )}
          </>
        )}
      </Show>
      {pager}
    </>
  );
}

function CommitRows({ commits, reload }: { commits: Commit[]; reload: () => void }): VNode {
  const mayWrite = useSession().rights.includes("write");
  const revert = async (commit: number): Promise<string> => {
    const done = await call<Reverted>("POST", path`commits/${commit}/revert`).finally(reload);
    return done.commit
      ? `Commit ${done.commit} has reverted commit ${commit}.`
      : "That changed nothing.";
  };
  return (
    <Table
      rows={commits}
      id={(it) => it.commit}
      columns={{
        "#Commit": ({ commit }) => commit,
        Time: ({ time }) => <Time time={time} />,
        By: ({ user, origin }) => <Writer user={user} origin={origin} />,
        Quads: ({ size, inserted, deleted }) => {
          const others = size - inserted.length - deleted.length;
          return (
            <>
              <QuadList inserted={inserted} deleted={deleted} />
              {others > 0 && <p class="muted">and {counted(others, "other quad")}</p>}
            </>
          );
        },
        _Tools: ({ commit, size }) =>
          mayWrite && (
            <Act
              label="Revert"
              of={`commit ${commit}`}
              confirm={`Revert the whole of commit ${commit}, which changed ${counted(size, "quad")}? That is a new write, and fires rules.`}
              run={() => revert(commit)}
            />
          ),
      }}
    />
  );
}
