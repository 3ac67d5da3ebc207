// The console's own types. Those of the API are generated, in `schema.ts`.

import type { FiringData, PageFiring, Right } from "./schema";

export const RIGHTS: Record<Right, string> = {
  read: "Query the dataset and follow its changes",
  write: "Change the dataset and post events",
  rules: "See and change rules, firings and deliveries",
  sources: "Manage event sources",
  accounts: "Manage users and take backups",
  metrics: "Scrape the metrics",
};

/** Only what the user has changed in a set, so that another's change of it is not undone. */
export function difference<T>(before: T[], after: T[]): { grant: T[]; revoke: T[] } {
  return {
    grant: after.filter((it) => !before.includes(it)),
    revoke: before.filter((it) => !after.includes(it)),
  };
}

/** What a page of any list has. */
export type Page<T> = Pick<PageFiring, "next"> & Partial<Pick<PageFiring, "end">> & { items: T[] };

/** The quads that a commit changed. */
export type Quads = Pick<FiringData, "inserted" | "deleted">;

/** A step of a rule test. */
export type Step = {
  wait?: string | number;
  update?: string;
  origin?: string;
  user?: string;
  event?: string;
  fields?: unknown;
  topic?: string;
  body?: string;
};
export type Sample = {
  data?: string;
  steps: Step[];
  replies?: unknown;
  endpoints?: unknown;
  fails?: unknown;
};
export type Example = Record<"id" | "title" | "about" | "turtle", string> & {
  rules: string[];
  sample: Sample;
};
