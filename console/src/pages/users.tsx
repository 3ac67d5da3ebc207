// Users and their rights.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, get, path } from "../api";
import { useLoad } from "../load";
import { hasSession, logIn } from "../login";
import { difference, RIGHTS } from "../model";
import type { Right, User, Users } from "../schema";
import { Act, Form, Input } from "../parts/acts";
import { Empty, Heading, Section, Show } from "../parts/states";
import { Table } from "../parts/table";
import { useSession } from "../session";

const ALL = Object.keys(RIGHTS) as Right[];

export function UsersPage(): VNode {
  const session = useSession();
  const loaded = useLoad(() => get<Users>("users"), []);
  const [chosen, choose] = useState<User>();
  const [round, setRound] = useState(0);
  const done = (): void => {
    choose(undefined);
    setRound(round + 1);
    [loaded, session].forEach((it) => it.reload());
  };
  const remove = async (name: string): Promise<string> => {
    await call("DELETE", path`users/${name}`);
    done();
    return `The user ${name} was removed.`;
  };
  return (
    <>
      <Heading title="Users" />
      <Show loaded={loaded}>
        {({ items }) => (
          <>
            {items.length ? (
              <Table
                rows={items}
                id={(it) => it.name}
                columns={{
                  Name: ({ name }) => (name === session.user ? `${name} (you)` : name),
                  Rights: ({ rights }) => rights.join(", ") || "none",
                  _Tools: (user) => (
                    <div class="tools">
                      <button aria-label={`Change ${user.name}`} onClick={() => choose(user)}>
                        Change
                      </button>
                      <Act
                        label="Remove"
                        of={user.name}
                        confirm={`Remove the user ${user.name}?`}
                        run={() => remove(user.name)}
                      />
                    </div>
                  ),
                }}
              />
            ) : (
              <Empty>
                With no users, whoever reaches the server can write, and only this machine gets the
                console. Add one below. From then on every client must log in, and you are logged in
                as that user.
              </Empty>
            )}
            <UserForm
              key={`${round} ${chosen?.name ?? ""}`}
              user={chosen}
              usual={items.length ? ["read"] : ALL}
              done={done}
            />
          </>
        )}
      </Show>
    </>
  );
}

function UserForm({ user, usual, done }: { user?: User; usual: Right[]; done: () => void }): VNode {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const [chosen, setRights] = useState(user?.rights);
  const rights = chosen ?? usual;
  const session = useSession();
  const submit = async (): Promise<string> => {
    if (user) {
      const change = { ...difference(user.rights, rights), password: password || undefined };
      await call("PATCH", path`users/${user.name}`, change);
    } else {
      await call("POST", "users", { name, password, rights });
    }
    const saved = user?.name ?? name;
    // A first user closes the server, and a new password ends its user's sessions.
    const isOwn = session.user === null || (user?.name === session.user && hasSession());
    if (password && isOwn) await logIn(saved, password).catch(() => undefined);
    done();
    return `The user ${saved} was saved.`;
  };
  const flip = (right: Right): void =>
    setRights(ALL.filter((it) => rights.includes(it) !== (it === right)));
  return (
    <Section title={user ? `Change ${user.name}` : "Add a user"}>
      <Form verb={user ? "Save" : "Add the user"} submit={submit} cancel={user && done}>
        {!user && <Input label="Name" required value={name} set={setName} />}
        <Input
          label={user ? "New password" : "Password"}
          hint={user ? "Leave it empty to keep the old one" : "8 characters or more"}
          autocomplete="new-password"
          required={!user}
          value={password}
          set={setPassword}
        />
        <fieldset>
          <legend>Rights</legend>
          {ALL.map((right) => (
            <label class="choice">
              <input
                type="checkbox"
                checked={rights.includes(right)}
                onChange={() => flip(right)}
              />{" "}
              {right} <span class="muted">{RIGHTS[right]}</span>
            </label>
          ))}
        </fieldset>
      </Form>
    </Section>
  );
}
