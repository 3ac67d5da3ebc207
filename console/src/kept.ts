// State that outlasts the page, but not the tab. Each user of the tab sees only their own.

import { useState } from "preact/hooks";

/** What has been kept since the page was loaded. The tab's storage has a copy, if there is room. */
const kept = new Map<string, unknown>();

/** Each key is a name, a line break and this. It is empty while the server is open. */
let owner = "";

function read(key: string): unknown {
  return kept.has(key) ? kept.get(key) : JSON.parse(sessionStorage.getItem(key) ?? "null");
}

function write(key: string, value: unknown): void {
  kept.set(key, value);
  sessionStorage.removeItem(key);
  try {
    sessionStorage.setItem(key, JSON.stringify(value ?? null));
  } catch {
    // A value that is too large for the storage lasts until the page is reloaded.
  }
}

function keys(): string[] {
  return [...new Set([...kept.keys(), ...Object.keys(sessionStorage)])].filter(read);
}

function namesOf(user: string): string[] {
  const end = `\n${user}`;
  return keys().flatMap((key) => (key.endsWith(end) ? [key.slice(0, -end.length)] : []));
}

/** The first user gets what was kept while the server was open. */
export function keepFor(user: string | null): void {
  owner = user ?? "";
  for (const name of owner ? namesOf("") : []) {
    write(`${name}\n${owner}`, read(`${name}\n`));
    write(`${name}\n`, undefined);
  }
}

export function useKept<T>(name: string, usual: T): [T, (value: T | undefined) => void] {
  const [key] = useState(`${name}\n${owner}`);
  const [own, setOwn] = useState(() => read(key) as T | undefined);
  const keep = (value: T | undefined): void => {
    setOwn(value);
    write(key, value);
  };
  return [own ?? usual, keep];
}

export function forgetKept(): void {
  for (const name of namesOf(owner)) write(`${name}\n${owner}`, undefined);
}

/** A draft's name is this and the address of its page. */
export const DRAFT = "draft ";

/** The addresses of the user's drafts, with the graphs that they are for. */
export function ownDrafts(): { href: string; graph: string }[] {
  return namesOf(owner)
    .filter((name) => name.startsWith(DRAFT))
    .map((name) => ({
      href: name.slice(DRAFT.length),
      graph: (read(`${name}\n${owner}`) as { graph: string }).graph,
    }));
}

export function hasAnyDraft(): boolean {
  return keys().some((key) => key.startsWith(DRAFT));
}
