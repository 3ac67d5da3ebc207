// Two versions of a text, side by side. The lines that only one of them has are marked.

import type { VNode } from "preact";

type Props = { theirs: string; yours: string };

export function Versions({ theirs, yours }: Props): VNode {
  return (
    <div class="versions">
      <Version title="On the server now" text={theirs} other={yours} />
      <Version title="Yours" text={yours} other={theirs} />
    </div>
  );
}

function Version({ title, text, other }: Record<"title" | "text" | "other", string>): VNode {
  const shared = new Set(other.split(/\r?\n/));
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      <pre tabIndex={0}>
        {text.split(/\r?\n/).map((line) => (
          <>
            {shared.has(line) ? line : <mark>{line}</mark>}
            {"\n"}
          </>
        ))}
      </pre>
    </section>
  );
}
