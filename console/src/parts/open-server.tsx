// Says that a server without users lets anybody in.

import type { VNode } from "preact";
import { useSession } from "../session";
import { Notice, type Children } from "./states";

export function OpenServer({ children }: Children): VNode | null {
  if (useSession().user !== null) return null;
  return (
    <Notice tone="warn">
      This server is open, since it has no users. Whoever reaches it can write, and any program on
      this machine can post events and change rules. {children} <a href="#/users">Add a user</a> to
      close it.
    </Notice>
  );
}
