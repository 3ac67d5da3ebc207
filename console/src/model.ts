// What the API takes and gives. `/-/api/openapi.json` has the meanings.

export const RIGHTS = {
  read: "Query the dataset and follow its changes",
  write: "Change the dataset and post events",
  rules: "See and change rules, firings and deliveries",
  sources: "Manage event sources",
  accounts: "Manage users and take backups",
};
export type Right = keyof typeof RIGHTS;

export type Fields = Record<string, string | number | boolean>;
export type Term = { type: string; value: string; datatype?: string; "xml:lang"?: string };
export type Row = Record<string, Term | undefined>;
export type Page<T> = { items: T[]; next: string | null; end?: string };
type Dated = { time: string; error: string };

export type Server = {
  version: string;
  dataset: string;
  user: string | null;
  rights: Right[];
  frontEnd: number | null;
};

export type Total = "commit" | "firings" | "delivered" | "failed" | "pending" | "dead";
export type Status = Record<Total, number> & {
  time: string;
  actions: boolean;
  diskFull: boolean;
  isWhole: boolean;
  store: { upstream: string | null; error: string | null };
  limits: Record<string, { used: number; limit: number }>;
};

export type FrontEnd = {
  id: number;
  url: string;
  isMain: boolean;
  relayedUntil: string | null;
  unrelayed: number;
};
export type Partition = Record<"behind" | "bytes", number | null> & {
  number: number;
  worker: string | null;
};
export type Cluster = {
  name: string;
  frontEnd: number;
  frontEnds: FrontEnd[];
  workers: string[];
  partitions: Partition[];
};

export type Rule = {
  name: string;
  kind: string;
  active: boolean;
  switched: boolean;
  firings: number;
  delivered: number;
  failed: number;
  heldEvents: number;
  windowEvents: number;
  openInstances: number;
  instancesByStage: number[];
  lastError: Dated | null;
  lastDeliveryError: Dated | null;
  misses: Record<string, number>;
};
export type Rules = { items: Rule[]; warnings: string[]; reloadError: string | null };
export type Miss = { time: string; reason: string; explanation: string; fields: Fields };
export type RuleDetail = Rule & { samples: Miss[]; outline: Outline };

export type Terms = [string, string][];
export type Operand = {
  event: string;
  where: string | null;
  alias: string | null;
  min?: number;
  max?: number | null;
};
export type EventSet = Operand | { operator: string; members: EventSet[] };
export type Finish = {
  conditions: Record<"query" | "call" | "where", string | null>[];
  actions: string[];
  onTimeout: string[];
};
export type Stage = Record<"waitsTillEnd" | "repeats" | "optional", boolean> & {
  set: EventSet;
  within: number | null;
  finish: Finish;
};
export type Action = Record<"target" | "where", string | null> & {
  name: string;
  kind: string;
  forEach: boolean;
  delay: number | null;
  then: string[];
  onFailure: string[];
};
export type Outline = {
  graph: string;
  terms: Terms;
  stages: Stage[];
  from: Operand[];
  finish: Finish;
  inputs: Record<string, { kind: string; terms: Terms }>;
  actions: Record<string, Action>;
  awaitedBy: string[];
};
export type Instance = {
  id: number;
  stage: number;
  checking: boolean;
  deadline: string | null;
  fields: Fields;
};

export type Quads = { inserted?: Row[]; deleted?: Row[] };
export type Firing = {
  id: string;
  time: string;
  data: Quads & { rule: string; fields: Fields; commit?: number; stage?: number };
};
export type Change = Quads & {
  commit: number;
  state: "kept" | "forgotten" | "backfill";
  origin?: string;
  size?: number;
};
export type Cause = {
  id: string;
  isKept: boolean;
  rule: string;
  time: string;
  stage: number | null;
  commit?: number;
  fields: Fields;
  change: Change | null;
};
export type Timeline = { event: Firing; causes: Cause[]; change: Change | null };
export type Trail = {
  id: number;
  action: string;
  rule: string;
  stage?: number;
  timedOut?: boolean;
  state: "pending" | "dead" | "done" | "split" | "discarded";
  nextAttempt: string | null;
  log: {
    time: string;
    what: "queued" | "succeeded" | "failed" | "split" | "retried" | "discarded";
    rows?: number;
    millis?: number;
    answer?: string;
  }[];
};
export type Trails = Page<Trail> & { isWhole: boolean };
export type Delivery = {
  id: number;
  action: string | null;
  attempts: number;
  nextAttempt: string | null;
  error: string | null;
  firing: string;
  event: Firing;
};

export type Document = { graph: string; name: string; isFile: boolean; turtle?: string };
export type Documents = { items: Document[]; prefixes: Record<string, string> };
export type Problem = Record<"line" | "column" | "endColumn", number> & {
  severity: "error" | "warning";
  message: string;
  help: string;
  document: string;
};
export type Verdict = Record<"rules" | "inactive", string[]> & {
  valid: boolean;
  document: string;
  problems: Problem[];
  removes?: string[];
  drops?: Record<string, number>;
};

export type Step = {
  wait?: string | number;
  update?: string;
  origin?: string;
  event?: string;
  fields?: unknown;
};
export type Sample = {
  data?: string;
  steps: Step[];
  replies?: unknown;
  endpoints?: unknown;
  fails?: unknown;
};
export type Some<T> = { items: T[]; more: number };
export type Noted = { name: string; fields: Fields };
export type StepResult = Record<"fired" | "calls", Some<Noted & { time: string }>> & {
  time: string;
  error: string | null;
  failures: Some<string>;
  misses: Some<Noted & { explanation: string }>;
  open: Some<Noted & { stage: number; deadline: string | null }>;
};
export type Example = Record<"id" | "title" | "about" | "turtle", string> & {
  rules: string[];
  sample: Sample;
};

export type User = { name: string; rights: Right[] };
export type Source = { name: string; events: string[]; active: boolean; token?: string };
