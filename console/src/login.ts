// Begins and ends a session, with a password or at the OIDC provider.

import { call, TOKEN } from "./api";
import type { Authorization, NewSession } from "./schema";

/** The tab keeps a `Departure` under this name while it is at the provider. */
const DEPARTURE = "departure";
/** It is set from a logout until the next login, for which the provider must then ask. */
const LOGGED_OUT = "logged out";

type Departure = Authorization & { hash: string };

const redirect = location.origin + location.pathname;

function begin({ token }: NewSession): void {
  localStorage.setItem(TOKEN, token);
  localStorage.removeItem(LOGGED_OUT);
}

export function hasSession(): boolean {
  return localStorage.getItem(TOKEN) !== null;
}

export async function logIn(name: string, password: string): Promise<void> {
  begin(await call("POST", "session", { name, password }));
}

export async function logOut(): Promise<void> {
  await call("DELETE", "session");
  localStorage.removeItem(TOKEN);
  localStorage.setItem(LOGGED_OUT, "true");
}

export async function goToProvider(): Promise<void> {
  const fresh = localStorage.getItem(LOGGED_OUT) !== null;
  const start = await call<Authorization>("POST", "session/authorization", { redirect, fresh });
  const departure: Departure = { ...start, hash: location.hash };
  sessionStorage.setItem(DEPARTURE, JSON.stringify(departure));
  location.assign(start.url);
}

/** Finishes the login if the provider has just sent the browser back. */
export async function returnFromProvider(): Promise<void> {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("state")) return;
  const departure = JSON.parse(sessionStorage.getItem(DEPARTURE) ?? "null") as Departure | null;
  sessionStorage.removeItem(DEPARTURE);
  history.replaceState(null, "", redirect + (departure?.hash ?? ""));
  if (departure?.state !== answer.get("state")) {
    throw new Error("That login did not begin in this tab. Log in again.");
  }
  const code = answer.get("code");
  try {
    if (!code) {
      const cause = answer.get("error_description") ?? answer.get("error") ?? "it gave no code";
      throw new Error(`The provider has refused the login: ${cause}`);
    }
    begin(await call("POST", "session/code", { redirect, code, verifier: departure.verifier }));
  } catch (error) {
    // Otherwise the provider would send the same user back at once.
    localStorage.setItem(LOGGED_OUT, "true");
    throw error;
  }
}
