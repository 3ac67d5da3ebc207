// A button that saves a text as a file.

import type { VNode } from "preact";
import { Act } from "./acts";

type Props = { label: string; file: string; text: () => string | Promise<string | Blob> };

export function Download({ label, file, text }: Props): VNode {
  const save = async (): Promise<undefined> => {
    const href = URL.createObjectURL(new Blob([await text()]));
    Object.assign(document.createElement("a"), { href, download: file }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return <Act label={label} run={save} />;
}
