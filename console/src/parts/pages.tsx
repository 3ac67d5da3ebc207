// Lists that come a page at a time.

import type { ComponentChildren, VNode } from "preact";
import { get, type Query } from "../api";
import { number } from "../format";
import { useLoad, type Loaded } from "../load";
import type { Page } from "../model";
import { useParameter } from "../session";

/** `page` counts from 0. */
type Props = { page: number; pages?: number; hasNext: boolean; turnTo: (page: number) => void };

export function Pager({ page, pages, hasNext, turnTo }: Props): VNode {
  return (
    <div class="tools pager">
      <button aria-disabled={page === 0} onClick={() => page > 0 && turnTo(page - 1)}>
        Previous
      </button>
      <span class="muted">
        Page {number(page + 1)} {pages && `of ${number(pages)}`}
      </span>
      <button aria-disabled={!hasNext} onClick={() => hasNext && turnTo(page + 1)}>
        Next
      </button>
    </div>
  );
}

/** The server may end a page before it has found anything, so this goes on to the first that has items. */
async function filledPage<P extends Page<unknown>>(target: string, query: Query): Promise<P> {
  let page = await get<P>(target, query);
  while (!page.items.length && page.next) page = await get(target, { ...query, after: page.next });
  return page;
}

/** `emptied` is what to say of an empty page, unless it is the first. */
type Paged<P> = { loaded: Loaded<P>; emptied?: string; pager: ComponentChildren };

/** A list of the API. The address keeps the way to the page, in the parameter `name`. */
export function usePages<P extends Page<unknown>>(
  target: string,
  query: Query,
  every?: number,
  name = "after",
): Paged<P> {
  const [way, setWay] = useParameter(name);
  const cursors = way ? way.split("_") : [];
  const after = cursors.at(-1);
  const load = (): Promise<P> => filledPage(target, { limit: 25, ...query, after });
  const loaded = useLoad(load, [target, query, after], every);
  const next = loaded.data?.next;
  const turnTo = (page: number): void => setWay([...cursors, next].slice(0, page).join("_"));
  const pager = (next ?? after) && <Pager page={cursors.length} hasNext={!!next} turnTo={turnTo} />;
  return { loaded, emptied: after && "This page has emptied. Go to the one before.", pager };
}
