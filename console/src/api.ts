// Calls to the server, with the token of the login.

import type { ProblemDetails } from "./schema";

export type Query = Record<string, string | number | null | undefined>;

/** Under this name, the browser's storage has the session's token for all tabs. */
export const TOKEN = "token";

/** The window gets this event when the server does not accept the login. */
export const UNAUTHORIZED = "unauthorized";

/** A path with each value escaped. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function withQuery(start: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value ? [[name, String(value)]] : [],
  );
  return given.length ? `${start}?${new URLSearchParams(given).toString()}` : start;
}

/** An answer of the server that is no success. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** JSON that is sent as the user has typed it, since parsing would round its large numbers. */
export class RawJson {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

function toJson(value: unknown): string {
  if (value instanceof RawJson) return value.text;
  if (Array.isArray(value)) return `[${value.map(toJson).join()}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([name, member]) => `${JSON.stringify(name)}:${toJson(member)}`).join()}}`;
}

/** Takes a path from `/-/`, and throws the server's own words if it refuses. */
export async function request(target: string, init: RequestInit = {}): Promise<Response> {
  // `fetch` refuses the address of a page that has a password in it.
  const url = new URL(target, location.origin + location.pathname);
  const headers = new Headers(init.headers);
  // With this, the server does not make the browser ask for a password.
  headers.set("x-requested-with", "console");
  const token = localStorage.getItem(TOKEN);
  if (token) headers.set("authorization", `Bearer ${token}`);
  const response = await fetch(url, { cache: "no-store", ...init, headers }).catch(() => {
    throw new Error("The server does not answer. Check that triplewire serve is running.");
  });
  if (response.ok) return response;
  const text = await response.text();
  const isProblem = response.headers.get("content-type") === "application/problem+json";
  const cause = isProblem ? (JSON.parse(text) as ProblemDetails).detail : text.trim();
  if (response.status === 401) dispatchEvent(new Event(UNAUTHORIZED));
  throw new Refusal(response.status, cause || `The server answered ${response.status}.`);
}

export async function call<T>(method: string, target: string, body?: unknown): Promise<T> {
  const headers = { "content-type": "application/json" };
  const init = body === undefined ? {} : { headers, body: toJson(body) };
  const response = await request(`api/${target}`, { method, ...init });
  return (response.status === 204 ? undefined : await response.json()) as T;
}

export function get<T>(target: string, query: Query = {}): Promise<T> {
  return call("GET", withQuery(target, query));
}

export function explain(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
