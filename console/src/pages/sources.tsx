// Programs that may post events, and their tokens.

import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { call, get, path } from "../api";
import { useLoad } from "../load";
import { difference } from "../model";
import type { Rules, Source, Sources } from "../schema";
import { Act, Form, Input } from "../parts/acts";
import { OpenServer } from "../parts/open-server";
import { Badge, Empty, Heading, Notice, Section, Show } from "../parts/states";
import { Table } from "../parts/table";
import { useSession } from "../session";

export function SourcesPage(): VNode {
  const loaded = useLoad(() => get<Sources>("sources"), []);
  const [chosen, choose] = useState<Source>();
  const [fresh, setFresh] = useState<Source>();
  const [round, setRound] = useState(0);
  const change = async (method: string, target: string, body?: object): Promise<undefined> => {
    const source = await call<Source | undefined>(method, target, body);
    setFresh(source?.token ? source : undefined);
    choose(undefined);
    setRound(round + 1);
    loaded.reload();
  };
  const tools = (source: Source): VNode => {
    const { name, active } = source;
    const own = path`sources/${name}`;
    return (
      <div class="tools">
        <button aria-label={`Change ${name}`} onClick={() => choose(source)}>
          Change
        </button>
        <Act
          label={active ? "Switch off" : "Switch on"}
          of={name}
          run={() => change("PATCH", own, { active: !active })}
        />
        <Act
          label="New token"
          of={`for ${name}`}
          confirm={`Replace the token of ${name}? The old one stops working at once.`}
          run={() => change("POST", `${own}/token`)}
        />
        <Act
          label="Remove"
          of={name}
          confirm={`Remove the source ${name}?`}
          run={() => change("DELETE", own)}
        />
      </div>
    );
  };
  const save = (name: string, events: string[]): Promise<undefined> =>
    chosen
      ? change("PATCH", path`sources/${chosen.name}`, difference(chosen.events, events))
      : change("POST", "sources", { name, events });
  return (
    <>
      <Heading title="Sources" />
      <OpenServer>So a source that is off can still post, by leaving out its token.</OpenServer>
      {fresh && <Token key={fresh.token} source={fresh} />}
      <Show loaded={loaded}>
        {({ items }) =>
          items.length ? (
            <Table
              rows={items}
              id={(it) => it.name}
              columns={{
                Name: ({ name }) => name,
                Events: ({ events, unknownEvents }) => (
                  <>
                    {events.join(", ")}
                    {unknownEvents.length > 0 && (
                      <p class="alarm">No External rule is named {unknownEvents.join(" or ")}.</p>
                    )}
                  </>
                ),
                State: ({ active }) => (
                  <Badge tone={active ? "good" : "plain"}>{active ? "On" : "Off"}</Badge>
                ),
                _Tools: tools,
              }}
            />
          ) : (
            <Empty>
              A source is a program that may post events to some External rules, and do nothing
              else. Add one below to get its token.
            </Empty>
          )
        }
      </Show>
      <SourceForm
        key={`${round} ${chosen?.name ?? ""}`}
        source={chosen}
        save={save}
        cancel={() => choose(undefined)}
      />
    </>
  );
}

function Token({ source: { name, token, events } }: { source: Source }): VNode {
  const address = new URL(path`events/${events[0] ?? "NAME"}`, location.origin + location.pathname);
  const shown = useRef<HTMLPreElement>(null);
  // The button that has made it may be far down the page.
  useEffect(() => {
    shown.current?.focus();
    shown.current?.scrollIntoView({ block: "center" });
  }, []);
  return (
    <Notice tone="good">
      <p>Copy the token of {name} now, since it is shown only once.</p>
      <pre ref={shown} tabIndex={-1} class="whole">
        {token}
      </pre>
      <p>
        Post JSON to <code>{address.href}</code> with <code>Authorization: Bearer</code> and the
        token.
      </p>
    </Notice>
  );
}

type Props = {
  source?: Source;
  save: (name: string, events: string[]) => Promise<undefined>;
  cancel: () => void;
};

function SourceForm({ source, save, cancel }: Props): VNode {
  const [name, setName] = useState("");
  const [events, setEvents] = useState(source?.events.join(", ") ?? "");
  const mayList = useSession().rights.includes("rules");
  const rules = useLoad(async () => (mayList ? (await get<Rules>("rules")).items : []), []).data;
  const known = (rules ?? []).filter(({ kind }) => kind === "External").map((it) => it.name);
  const list = (): string[] => events.split(",").flatMap((it) => it.trim() || []);
  return (
    <Section title={source ? `Change ${source.name}` : "Add a source"}>
      <Form
        verb={source ? "Save" : "Add the source"}
        submit={() => save(name, list())}
        cancel={source && cancel}
      >
        {!source && <Input label="Name" required value={name} set={setName} />}
        <Input
          label="External rules that it may post to, with commas between"
          hint={known.slice(0, 3).join(", ")}
          required
          value={events}
          set={setEvents}
        />
      </Form>
    </Section>
  );
}
