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
