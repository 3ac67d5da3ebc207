// Who has changed a resource, and when. Each commit can be reverted.

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, path, withQuery } from "../api";
import { counted, expanded, number } from "../format";
import { LIVE } from "../load";
import type { Commit, Commits, Reverted } from "../schema";
import { Act, Form, Input } from "../parts/acts";
import { Badge, Empty, Heading, Notice, Show } from "../parts/states";
import { Table, usePages } from "../parts/table";
import { QuadList, Time } from "../parts/values";
import { useSession } from "../session";

export function CommitsPage({ about }: { about: string }): VNode {
  const { prefixes } = useSession();
  const [typed, setTyped] = useState(about);
  useEffect(() => setTyped(about), [about]);
  const find = (): Promise<undefined> => {
    location.hash = withQuery("#/commits", { about: expanded(typed.trim(), prefixes) });
    return Promise.resolve(undefined);
  };
  const { loaded, pager } = usePages<Commits>("commits", { about }, LIVE);
  return (
    <>
      <Heading title="Commits" />
      <Form verb="Find" submit={find}>
        <Input label="Resource" hint="An IRI or a prefixed name" value={typed} set={setTyped} />
      </Form>
      <Show loaded={loaded}>
        {({ items, completeAfter }) => (
          <>
            {completeAfter > 0 && (
              <Notice tone="plain">
                Commits up to {number(completeAfter)} may be missing, since their changes are no
                longer kept or were never known.
              </Notice>
            )}
            {items.length ? (
              <CommitRows commits={items} reload={loaded.reload} />
            ) : (
              <Empty>
                {about ? "No kept commit has changed this resource." : "No commit is kept yet."}
              </Empty>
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
        By: ({ user, origin }) =>
          origin === "outside" ? (
            <Badge tone="warn">past Triplewire</Badge>
          ) : (
            <>
              {user || <span class="muted">no user</span>}{" "}
              {origin && <Badge tone="plain">from {origin}</Badge>}
            </>
          ),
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
