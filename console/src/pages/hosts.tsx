// The hosts that clients and their rules may make the server call.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, get, withQuery } from "../api";
import { useLoad } from "../load";
import type { Hosts } from "../schema";
import { Act, ask, Form, Input } from "../parts/acts";
import { Badge, Empty, Heading, Notice, Section, Show } from "../parts/states";
import { Table } from "../parts/table";
import { useSession } from "../session";

async function allow(host: string, done: () => void): Promise<string | undefined> {
  const question = `Allow ${host}? Whoever can write rules, or send a LOAD or SERVICE, can then make this server call it, on any port.`;
  if (!(await ask(question, "Allow"))) return undefined;
  await call("POST", "hosts", { host });
  done();
  return `The host ${host} is allowed.`;
}

/** For a draft that needs these hosts. */
export function MissingHosts({ hosts, done }: { hosts: string[]; done: () => void }): VNode {
  if (!useSession().rights.includes("accounts")) {
    return (
      <p class="notice warn">
        Ask a user with the right accounts to allow {hosts.join(" and ")} on the page Hosts.
      </p>
    );
  }
  return (
    <div class="notice warn tools">
      The server calls only hosts that an administrator has allowed.
      {hosts.map((host) => (
        <Act key={host} label={`Allow ${host}`} run={() => allow(host, done)} />
      ))}
    </div>
  );
}

export function HostsPage(): VNode {
  const loaded = useLoad(() => get<Hosts>("hosts"), []);
  return (
    <>
      <Heading title="Hosts" />
      <Show loaded={loaded}>
        {(hosts) => (
          <>
            <HostRows hosts={hosts} reload={loaded.reload} />
            {hosts.fixed ? (
              <Notice tone="plain">
                This server has <code>fixed-hosts</code>, so only the setting{" "}
                <code>allow-hosts</code> allows a host.
              </Notice>
            ) : (
              <HostForm done={loaded.reload} />
            )}
          </>
        )}
      </Show>
    </>
  );
}

function HostRows({ hosts, reload }: { hosts: Hosts; reload: () => void }): VNode {
  const rows = [
    ...hosts.configured.map((host) => ({ host, isAdded: false })),
    ...hosts.added.map((host) => ({ host, isAdded: true })),
  ];
  if (!rows.length) {
    return (
      <Empty>
        No host is allowed. So a rule that is saved here can call no webhook, and a client can use
        no LOAD or SERVICE.
      </Empty>
    );
  }
  const remove = async (host: string): Promise<string> => {
    await call("DELETE", withQuery("hosts", { host })).finally(reload);
    return `The host ${host} was removed.`;
  };
  return (
    <Table
      rows={rows}
      id={(_, at) => at}
      columns={{
        Host: ({ host }) => <code>{host}</code>,
        From: ({ isAdded }) => (
          <>
            {isAdded ? "An administrator" : "The setting allow-hosts"}{" "}
            {isAdded && hosts.fixed && <Badge tone="plain">ignored</Badge>}
          </>
        ),
        _Tools: ({ host, isAdded }) =>
          isAdded && (
            <Act
              label="Remove"
              of={host}
              confirm={`Remove ${host}? The calls of saved rules to it will then fail.`}
              run={() => remove(host)}
            />
          ),
      }}
    />
  );
}

function HostForm({ done }: { done: () => void }): VNode {
  const [host, setHost] = useState("");
  const submit = (): Promise<string | undefined> =>
    allow(host.trim(), () => {
      setHost("");
      done();
    });
  return (
    <Section title="Allow a host">
      <Form verb="Allow the host" submit={submit}>
        <Input
          label="Host"
          hint="hooks.example.org or 10.0.0.0/8"
          required
          value={host}
          set={setHost}
        />
      </Form>
    </Section>
  );
}
