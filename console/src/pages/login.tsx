// Logging in and out.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { sentence } from "../format";
import { forgetKept, hasAnyDraft, ownDrafts } from "../kept";
import { goToProvider, logIn, logOut } from "../login";
import type { LoginWays } from "../schema";
import { Act, ask, Form, Input } from "../parts/acts";
import { Heading, Notice } from "../parts/states";
import { useSession } from "../session";

/** `error` is why a login at the provider has failed, or says that a session has ended. */
type Props = { ways: LoginWays; error?: string; done: () => void };

export function LoginPage({ ways, error, done }: Props): VNode {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const submit = async (): Promise<undefined> => {
    await logIn(name, password);
    done();
  };
  return (
    <div class="login">
      <Heading title="Log in to Triplewire" />
      {error && <Notice tone="bad">{sentence(error)}</Notice>}
      {hasAnyDraft() && <Notice tone="plain">This tab keeps a draft for its author.</Notice>}
      {ways.password && (
        <Form verb="Log in" submit={submit}>
          <Input label="Name" required autocomplete="username" value={name} set={setName} />
          <Input
            label="Password"
            required
            autocomplete="current-password"
            value={password}
            set={setPassword}
          />
        </Form>
      )}
      {ways.provider && (
        <Act label="Log in with single sign-on" run={() => goToProvider().then(() => undefined)} />
      )}
    </div>
  );
}

export function LogOut(): VNode {
  const { reload } = useSession();
  const run = async (): Promise<undefined> => {
    const question = "Log out, and throw away the drafts that you have not saved?";
    if (ownDrafts().length && !(await ask(question, "Log out"))) return;
    await logOut();
    forgetKept();
    history.replaceState(null, "", "#/");
    reload();
  };
  return <Act label="Log out" run={run} />;
}
