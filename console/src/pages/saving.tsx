// Saves and deletes a graph of rules, and never over another's change without asking.

import { call, get, Refusal, request, withQuery } from "../api";
import { counted, some } from "../format";
import type { Document, Documents, Verdict } from "../schema";
import { ask } from "../parts/acts";
import { Versions } from "../parts/versions";

/** `base` is the tag of the saved version that the draft began with, if there was one. */
export type Draft = { graph: string; turtle: string; base?: string };

/** Is told of a version that somebody else has saved. */
type OnConflict = (theirs: Document) => void;

const ATTEMPTS = 5;

export async function saved(graph: string): Promise<Document | undefined> {
  return (await get<Documents>("documents", { graph })).items[0];
}

/** Gives nothing if the graph is no longer as `there` has it. */
async function write(
  graph: string,
  there: Document | undefined,
  init: { method: string; body?: string },
): Promise<Response | undefined> {
  const [condition, tag] = there?.etag ? ["if-match", there.etag] : ["if-none-match", "*"];
  const headers = { "content-type": "text/turtle", [condition]: tag };
  try {
    return await request(withQuery("rules/data", { graph }), { ...init, headers });
  } catch (error) {
    if (error instanceof Refusal && error.status === 412) return undefined;
    throw error;
  }
}

/** Gives the answer and the names of the saved rules, or nothing if the user cancels. */
export async function save(
  { graph, turtle, base }: Draft,
  onConflict: OnConflict,
): Promise<{ response: Response; rules: string[] } | undefined> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const there = await saved(graph);
    if (there?.isFile) throw new Error("That graph is a file, and read-only. Give another name.");
    const verdict = await call<Verdict>("POST", "drafts/check", { graph, turtle });
    if (!verdict.valid) throw new Error("Nothing was saved. Mend the errors above first.");
    const costs = costsOf(verdict);
    if (there && there.etag !== base) {
      onConflict(there);
      const news = base
        ? "Somebody has saved this graph since you began."
        : `There are rules in ${graph} already.`;
      const question = [news, ...costs, "Replace what is there?"].join(" ");
      const both = <Versions theirs={there.turtle ?? ""} yours={turtle} />;
      if (!(await ask(question, "Replace", both))) return undefined;
    } else if (!there && base) {
      const question = "Somebody has deleted this graph since you began. Save it again?";
      if (!(await ask(question, "Save again"))) return undefined;
    } else if (costs.length) {
      if (!(await ask(`${costs.join(" ")} Replace what is there?`, "Replace"))) return undefined;
    }
    const response = await write(graph, there, { method: "PUT", body: turtle });
    if (response) return { response, rules: verdict.rules };
  }
  throw new Error("Nothing was saved, since others keep changing this graph.");
}

/** Gives nothing if the user cancels. */
export async function remove(
  { graph, turtle, base }: Draft,
  onConflict: OnConflict,
): Promise<Response | undefined> {
  const question = `Delete the rules of ${graph}, and their open instances?`;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const there = await saved(graph);
    if (!there) throw new Error("Somebody has deleted this graph already.");
    if (there.etag !== base) {
      onConflict(there);
      const news = "Somebody has saved this graph since you opened it.";
      const both = <Versions theirs={there.turtle ?? ""} yours={turtle} />;
      if (!(await ask(`${news} ${question}`, "Delete", both))) return undefined;
    } else if (!(await ask(question, "Delete"))) {
      return undefined;
    }
    const response = await write(graph, there, { method: "DELETE" });
    if (response) return response;
  }
  throw new Error("Nothing was deleted, since others keep changing this graph.");
}

function costsOf({ removes = [], drops = {} }: Verdict): string[] {
  const dropped = Object.values(drops).reduce((sum, count) => sum + count, 0);
  return [
    removes.length && `Saving removes ${some(removes)}.`,
    dropped && `It drops ${counted(dropped, "open instance")} of ${some(Object.keys(drops))}.`,
  ].filter((it) => typeof it === "string");
}
