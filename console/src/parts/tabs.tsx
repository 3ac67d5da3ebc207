// Links to the parts of a page.

import type { VNode } from "preact";

export type Tab = { title: string; href: string; isCurrent: boolean };

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ title, href, isCurrent }) => (
        <a href={href} aria-current={isCurrent}>
          {title}
        </a>
      ))}
    </nav>
  );
}
