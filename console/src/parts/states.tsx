// How a page says what it is, that it has nothing, and that something went wrong.

import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { sentence } from "../format";
import type { Loaded } from "../load";

export type Children = { children?: ComponentChildren };
export type Tone = "good" | "warn" | "bad" | "plain";

export function Heading({ title, children }: Children & { title: string }): VNode {
  useEffect(() => void (document.title = `${title} · Triplewire`), [title]);
  return (
    <div class="heading">
      <h1>{title}</h1>
      {children}
    </div>
  );
}

export function Section(props: Children & { title: string; tools?: ComponentChildren }): VNode {
  return (
    <section aria-label={props.title}>
      <div class="heading">
        <h2>{props.title}</h2>
        {props.tools}
      </div>
      {props.children}
    </section>
  );
}

export function Empty({ children }: Children): VNode {
  return <p class="empty">{children}</p>;
}

export function Notice({ tone, children }: Children & { tone: Tone }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Badge({ tone, children }: Children & { tone: Tone }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

type ShowProps<T> = {
  loaded: Loaded<T>;
  /** Where to go if it never comes. */
  otherwise?: ComponentChildren;
  children: (data: T) => ComponentChildren;
};

export function Show<T>({ loaded, otherwise, children }: ShowProps<T>): VNode {
  const { data, error, reload } = loaded;
  return (
    <>
      {error && (
        <Notice tone="bad">
          <p>{sentence(error)}</p>
          {data !== undefined && <p>What is shown may be out of date.</p>}
          <p class="tools">
            <button onClick={reload}>Try again</button> {data === undefined && otherwise}
          </p>
        </Notice>
      )}
      {data === undefined ? !error && <p class="muted">Loading…</p> : children(data)}
    </>
  );
}
