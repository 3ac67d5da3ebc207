// Does something to many deliveries or instances, and only to those that it has asked about.

import { call, withQuery, type Query } from "../api";
import type { BulkCount } from "../schema";
import { ask } from "./acts";

type Bulk = {
  method: string;
  target: string;
  query: Query;
  verb: string;
  question: (count: number) => string;
  report: (count: number, asked: number) => string;
};

/** Gives what to tell of it, or nothing if the user cancels. */
export async function runBulk(bulk: Bulk): Promise<string | undefined> {
  const { method, target, query, verb, question, report } = bulk;
  const send = (more: Query): Promise<BulkCount> =>
    call(method, withQuery(target, { ...query, ...more }));
  const asked = await send({ "dry-run": "true" });
  if (!asked.count) return `There is none to ${verb.toLowerCase()}.`;
  if (!(await ask(question(asked.count), `${verb} all`))) return undefined;
  return report((await send({ "as-of": asked.asOf })).count, asked.count);
}
