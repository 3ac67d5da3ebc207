// Data that comes from the server, once or again and again.

import { useEffect, useState } from "preact/hooks";
import { explain } from "./api";

export type Loaded<T> = { data?: T; error?: string; reload: () => void };

/** How often live data is asked for. */
export const LIVE = 1_500;

/** An error keeps the last data. A page that nobody looks at asks for nothing. */
export function useLoad<T>(load: () => Promise<T>, inputs: unknown[], every?: number): Loaded<T> {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState<{ key: string; data?: T; error?: string }>();
  const [round, setRound] = useState(0);
  useEffect(() => {
    let timer: number | undefined;
    let isOver = false;
    const run = async (isFirst: boolean): Promise<void> => {
      const news =
        isFirst || !document.hidden
          ? await load().then(
              (data) => ({ data, error: undefined }),
              (error: unknown) => ({ error: explain(error) }),
            )
          : {};
      if (isOver) return;
      setState((old) => ({ ...(old?.key === key && old), ...news, key }));
      if (every) timer = window.setTimeout(() => void run(false), every);
    };
    void run(true);
    return () => {
      isOver = true;
      clearTimeout(timer);
    };
  }, [key, round, every]);
  return { ...(state?.key === key && state), reload: () => setRound((it) => it + 1) };
}

/** What `useKept` has been given since the page was loaded. The tab's storage has a copy, if there is room. */
const kept = new Map<string, unknown>();

function read(name: string): unknown {
  return kept.has(name) ? kept.get(name) : JSON.parse(sessionStorage.getItem(name) ?? "null");
}

/** State that outlasts the page, but not the tab. */
export function useKept<T>(name: string, usual: T): [T, (value: T | undefined) => void] {
  const [own, setOwn] = useState(() => read(name) as T | undefined);
  const keep = (value: T | undefined): void => {
    setOwn(value);
    kept.set(name, value);
    sessionStorage.removeItem(name);
    try {
      sessionStorage.setItem(name, JSON.stringify(value ?? null));
    } catch {
      // A value that is too large for the storage lasts until the page is reloaded.
    }
  };
  return [own ?? usual, keep];
}

/** Whether any state is kept under a name that starts so. */
export function isKept(start: string): boolean {
  return [...kept.keys(), ...Object.keys(sessionStorage)].some(
    (name) => name.startsWith(start) && read(name),
  );
}

export function forgetKept(): void {
  kept.clear();
  sessionStorage.clear();
}
