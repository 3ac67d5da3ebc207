// What every page knows: where it is, who is asking, and the rules' prefixes.

import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { withQuery } from "./api";
import type { Server } from "./schema";

export type Session = Server & { prefixes: Record<string, string>; reload: () => void };

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  return useContext(SessionContext) as Session;
}

/** `#/page/item?query` */
export type Route = { page: string; item: string; query: URLSearchParams };

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [, page = "", item = "", query] = /^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(hash) ?? [];
  // Unlike decodeURIComponent, this takes a stray percent sign.
  const decoded = new URLSearchParams(`item=${item}`).get("item") ?? "";
  return { page, item: decoded, query: new URLSearchParams(query) };
}

/** A parameter of the page's address. Setting it makes an entry in the browser's history. */
export function useParameter(name: string): [string, (value: string) => void] {
  const { query } = useRoute();
  const set = (value: string): void => {
    const [start = ""] = location.hash.split("?");
    location.hash = withQuery(start, { ...Object.fromEntries(query), [name]: value });
  };
  return [query.get(name) ?? "", set];
}
