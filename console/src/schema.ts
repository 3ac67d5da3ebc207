// Generated from /-/api/openapi.json by `npm run types`. Do not edit.

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
  schemas: {
    Accepted: {
      accepted: number;
      /** @description How many of the events had come before, if any */
      repeated?: number;
      /** @description How many became dead letters of a rule with ev:timeFrom, as late, too early or without a time, if any */
      late?: number;
    };
    Action: {
      name: string;
      /** @description The action's class in the ontology */
      kind: string;
      /** @description The URL, address, subject or rule that it goes to */
      target: string | null;
      where: string | null;
      forEach: boolean;
      /** Format: int64 */
      delay: number | null;
      /** @description The expression that gives the delay in place of `delay` */
      computedDelay: string | null;
      then: string[];
      onFailure: string[];
    };
    /** @description Where to send the browser, and what it must keep until it comes back */
    Authorization: {
      url: string;
      /** @description The provider's answer must have it too */
      state: string;
      verifier: string;
    };
    AwaitedRule: {
      kind: components["schemas"]["RuleKind"];
      terms: components["schemas"]["Terms"];
    };
    Backfill: {
      /** @description The number of events, before conditions and limits on firing */
      count: number;
      dryRun: boolean;
      /** @description Only after a dry run */
      firings?: components["schemas"]["Estimate"];
    };
    BulkCount: {
      count: number;
      /** @description Only after a dry run */
      asOf?: string;
    };
    /** @description An event that a complex event took */
    Cause: {
      rule: string;
      time: components["schemas"]["Timestamp"];
      /** Format: int64 */
      commit?: number;
      /**
       * Format: int32
       * @description In a cluster, the front end whose commit it is
       */
      frontEnd?: number;
      fields: components["schemas"]["Fields"];
    };
    /** @description The commit behind a rule that watches the store, and those of its quads that fit the firing */
    Change: (
      | {
          origin: string;
          /** @description The authenticated name of the writer, or the empty string */
          user: string;
          time: components["schemas"]["Timestamp"];
          /** @description How many quads the commit changed in all */
          size: number;
          deleted: components["schemas"]["Row"][];
          inserted: components["schemas"]["Row"][];
          /** @enum {string} */
          state: "kept";
        }
      | {
          /** @enum {string} */
          state: "forgotten";
        }
      | {
          /** @enum {string} */
          state: "backfill";
        }
    ) & {
      /** Format: int64 */
      commit: number;
    };
    CloudEvent: {
      /** @enum {string} */
      specversion: "1.0";
      id: string;
      source: string;
      /** @description The rule's IRI */
      type: string;
      time: components["schemas"]["Timestamp"];
      /** @enum {string} */
      datacontenttype: "application/json";
      data: components["schemas"]["FiringData"];
    };
    Cluster: {
      name: string;
      id: string;
      /**
       * Format: int32
       * @description The id of the front end that answers
       */
      frontEnd: number;
      frontEnds: components["schemas"]["FrontEnd"][];
      workers: string[];
      partitions: components["schemas"]["Partition"][];
    };
    Commit: {
      /** Format: int64 */
      commit: number;
      time: components["schemas"]["Timestamp"];
      /** @description The authenticated name of the writer, or the empty string */
      user: string;
      origin: string;
      /** @description How many quads it changed in all */
      size: number;
      /** @description The first of its quads that have the resource */
      deleted: components["schemas"]["Row"][];
      inserted: components["schemas"]["Row"][];
    };
    Commits: {
      items: {
        /** Format: int64 */
        commit: number;
        time: components["schemas"]["Timestamp"];
        /** @description The authenticated name of the writer, or the empty string */
        user: string;
        origin: string;
        /** @description How many quads it changed in all */
        size: number;
        /** @description The first of its quads that have the resource */
        deleted: components["schemas"]["Row"][];
        inserted: components["schemas"]["Row"][];
      }[];
      /** @description The `after` of the next page, or null on the last one */
      next: string | null;
      /** @description Where to go on, also once more has come */
      end: string;
    } & {
      /**
       * Format: int64
       * @description Commits up to this one may be missing, since their changes are no longer kept or were never known
       */
      completeAfter: number;
    };
    Condition: {
      query: string | null;
      /** @description The id of the action that is called */
      call: string | null;
      where: string | null;
    };
    DatedError: {
      time: components["schemas"]["Timestamp"];
      error: string;
    };
    Delivery: {
      /** Format: int64 */
      id: number;
      /** @description Null for an event that a rule has set aside */
      action: string | null;
      /** Format: int32 */
      attempts: number;
      nextAttempt: components["schemas"]["Timestamp"] | null;
      /** @description Whether it waits for the end of its action's ev:delay. A retry would send it before its time. */
      delayed: boolean;
      error: string | null;
      /** @description The rule that could not take the event at its time, or could not read the message. A retry gives it the event again. */
      setAsideBy: string | null;
      /** @description Whether later deliveries wait until this dead letter is retried or discarded */
      holdsLater: boolean;
      /**
       * Format: int64
       * @description The id of the dead letter that this delivery waits for
       */
      waitsBehind: number | null;
      /** @description The id of the firing that has its log */
      firing: string;
      event: components["schemas"]["Firing"];
    };
    DeliveryLog: {
      /**
       * Format: int64
       * @description The delivery's id
       */
      id: number;
      action: string;
      rule: string;
      state: components["schemas"]["DeliveryState"];
      nextAttempt: components["schemas"]["Timestamp"] | null;
      /** @description Whether it waits for the end of its action's ev:delay */
      delayed: boolean;
      log: components["schemas"]["LogLine"][];
      /** @description The stage whose action it is */
      stage?: number;
      timedOut?: boolean;
    };
    DeliveryLogs: {
      items: components["schemas"]["DeliveryLog"][];
      next: string | null;
      /** @description False if lines may be past keep-attempts */
      isWhole: boolean;
    };
    /** @enum {string} */
    DeliveryState: "pending" | "dead" | "done" | "split" | "discarded";
    /** @description A file or a graph of rules */
    Document: {
      graph: string;
      name: string;
      isFile: boolean;
      /** @description Only if the request names the graph */
      turtle?: string;
      /** @description The ETag of that Turtle, for the If-Match of a write */
      etag?: string;
    };
    Documents: {
      items: components["schemas"]["Document"][];
      prefixes: {
        [key: string]: string;
      };
    };
    Draft: {
      /** @description The graph that it would replace: an IRI, or `default` */
      graph: string;
      turtle: string;
      /** @description For a trial: a rule test's data, steps, replies, fails and endpoints */
      sample?: Record<string, unknown> | null;
    };
    /** @description How many of the events pass the rule's conditions */
    Estimate: {
      count: number;
      /** @description False if fewer may fire, because of a condition that could not be tried or a limit on firing */
      exact: boolean;
    };
    /** @description One awaited event, or an operator over members */
    EventSet:
      | components["schemas"]["Operand"]
      | {
          operator: components["schemas"]["Operator"];
          members: components["schemas"]["EventSet"][];
        };
    /** @description The first `items` of a list, and how many `more` it has */
    Excerpt_String: {
      items: string[];
      /** Format: int64 */
      more: number;
    };
    /** @description The first `items` of a list, and how many `more` it has */
    Excerpt_TrialEvent: {
      items: {
        name: string;
        time: components["schemas"]["Timestamp"];
        fields: components["schemas"]["Fields"];
        bindings: components["schemas"]["Row"];
      }[];
      /** Format: int64 */
      more: number;
    };
    /** @description The first `items` of a list, and how many `more` it has */
    Excerpt_TrialInstance: {
      items: {
        name: string;
        stage: number;
        deadline: components["schemas"]["Timestamp"] | null;
        fields: components["schemas"]["Fields"];
        bindings: components["schemas"]["Row"];
      }[];
      /** Format: int64 */
      more: number;
    };
    /** @description The first `items` of a list, and how many `more` it has */
    Excerpt_TrialMiss: {
      items: {
        name: string;
        explanation: string;
        fields: components["schemas"]["Fields"];
        bindings: components["schemas"]["Row"];
      }[];
      /** Format: int64 */
      more: number;
    };
    /** @description A number or a boolean where JSON holds it exactly, or else its text */
    FieldValue: string | number | boolean;
    /** @description An event's fields as plain JSON */
    Fields: {
      [key: string]: components["schemas"]["FieldValue"];
    };
    /** @description What follows when a stage or a rule is complete */
    Finish: {
      conditions: components["schemas"]["Condition"][];
      /** @description The ids of the actions */
      actions: string[];
      onTimeout: string[];
    };
    Fired: {
      fired: components["schemas"]["Firing"][];
      /** @description As without `wait` */
      late?: number;
    };
    /** @description A firing, as the CloudEvent that a webhook gets */
    Firing: components["schemas"]["CloudEvent"];
    FiringData: {
      rule: string;
      fields: components["schemas"]["Fields"];
      bindings: components["schemas"]["Row"];
      causes: components["schemas"]["Cause"][];
      stage?: number;
      timedOut?: boolean;
      /** @description The firing's id, in a run for a row or after another action */
      firing?: string;
      /** Format: int64 */
      commit?: number;
      /**
       * Format: int32
       * @description In a cluster, the front end whose commit it is
       */
      frontEnd?: number;
      origin?: string;
      /** @description The authenticated name of the writer, or the empty string */
      user?: string;
      inserted?: components["schemas"]["Row"][];
      deleted?: components["schemas"]["Row"][];
      added?: components["schemas"]["Row"][];
      removed?: components["schemas"]["Row"][];
      rows?: components["schemas"]["Row"][];
    };
    Forwarded: {
      /**
       * Format: int64
       * @description One that is not above the sender's last is a repeat
       */
      number: number;
      rule: string;
      time: string;
      bindings: components["schemas"]["Row"];
    };
    ForwardedBatch: {
      /** @description Whose numbers these are */
      sender: string;
      firings: components["schemas"]["Forwarded"][];
    };
    FrontEnd: {
      /** Format: int32 */
      id: number;
      url: string;
      isMain: boolean;
      /** @description JetStream has the front end's events up to this time */
      relayedUntil: string | null;
      /**
       * Format: int64
       * @description Events that the front end still keeps
       */
      unrelayed: number;
    };
    Hosts: {
      /** @description The setting allow-hosts */
      configured: string[];
      /** @description Those that administrators have added. They count for nothing while `fixed` is true. */
      added: string[];
      /** @description The setting fixed-hosts */
      fixed: boolean;
    };
    Instance: {
      /** Format: int64 */
      id: number;
      rule: string;
      stage: number;
      /** @description Whether its stage is complete, and waits for a condition */
      checking: boolean;
      deadline: components["schemas"]["Timestamp"] | null;
      fields: components["schemas"]["Fields"];
      /** @description The fields with their types */
      bindings: components["schemas"]["Row"];
      causes: components["schemas"]["Cause"][];
      /** @description The time of its first event */
      started: components["schemas"]["Timestamp"];
      replaced: components["schemas"]["Timestamp"] | null;
    };
    JsonEvents: Record<string, unknown> | unknown[];
    LimitUse: {
      /** Format: int64 */
      used: number;
      /** Format: int64 */
      limit: number;
    };
    LogLine: (
      | {
          /** @enum {string} */
          what: "queued";
        }
      | {
          /** Format: int64 */
          millis: number;
          answer: string;
          /** @enum {string} */
          what: "succeeded";
        }
      | {
          /** Format: int64 */
          millis: number;
          answer: string;
          /** @enum {string} */
          what: "failed";
        }
      | {
          /** @description How many deliveries `ev:forEach` split it into */
          rows: number;
          /** @enum {string} */
          what: "split";
        }
      | {
          /** @enum {string} */
          what: "retried";
        }
      | {
          /** @enum {string} */
          what: "discarded";
        }
    ) & {
      time: components["schemas"]["Timestamp"];
    };
    /** @description How one can log in */
    LoginWays: {
      /** @description False if the server is open, or the request's own credentials are good */
      needed: boolean;
      /** @description Whether there are local users */
      password: boolean;
      /** @description Whether there is an OIDC provider */
      provider: boolean;
    };
    /** @description An event that did not make a rule fire */
    Miss: {
      time: components["schemas"]["Timestamp"];
      reason: string;
      explanation: string;
      fields: components["schemas"]["Fields"];
      /** @description The fields with their types */
      bindings: components["schemas"]["Row"];
    };
    NewHost: {
      /** @description A host name, an address, or a network such as 10.0.0.0/8 */
      host: string;
    };
    NewSession: {
      /** @description It goes into `Authorization: Bearer` */
      token: string;
    };
    NewSource: {
      name: string;
      /** @description Names of External rules */
      events: string[];
      /** @description True unless it is given */
      active?: boolean | null;
    };
    NewUser: {
      name: string;
      password: string;
      rights: components["schemas"]["Right"][];
    };
    /** @description An event that a stage awaits, or that a stream takes */
    Operand: {
      event: string;
      where: string | null;
      alias: string | null;
      /**
       * Format: int64
       * @description How many of the events a stage needs
       */
      min?: number;
      /**
       * Format: int64
       * @description How many of the events a stage allows, or null for any number
       */
      max?: number | null;
    };
    /** @enum {string} */
    Operator: "And" | "Or" | "Xor" | "Not";
    /** @description How a rule is built. Durations are in milliseconds. */
    Outline: {
      /** @description The graph that declares the rule */
      graph: string;
      terms: components["schemas"]["Terms"];
      stages: components["schemas"]["Stage"][];
      /** @description A stream's inputs */
      from: components["schemas"]["Operand"][];
      finish: components["schemas"]["Finish"];
      /** @description The kind and the terms of each rule that it awaits */
      inputs: {
        [key: string]: components["schemas"]["AwaitedRule"];
      };
      /** @description The rule's own actions, and all that can follow them, by id */
      actions: {
        [key: string]: components["schemas"]["Action"];
      };
      awaitedBy: string[];
    };
    /** @description A page of a list */
    Page_Delivery: {
      items: {
        /** Format: int64 */
        id: number;
        /** @description Null for an event that a rule has set aside */
        action: string | null;
        /** Format: int32 */
        attempts: number;
        nextAttempt: components["schemas"]["Timestamp"] | null;
        /** @description Whether it waits for the end of its action's ev:delay. A retry would send it before its time. */
        delayed: boolean;
        error: string | null;
        /** @description The rule that could not take the event at its time, or could not read the message. A retry gives it the event again. */
        setAsideBy: string | null;
        /** @description Whether later deliveries wait until this dead letter is retried or discarded */
        holdsLater: boolean;
        /**
         * Format: int64
         * @description The id of the dead letter that this delivery waits for
         */
        waitsBehind: number | null;
        /** @description The id of the firing that has its log */
        firing: string;
        event: components["schemas"]["Firing"];
      }[];
      /** @description The `after` of the next page, or null on the last one */
      next: string | null;
      /** @description Where to go on, also once more has come */
      end: string;
    };
    /** @description A page of a list */
    Page_Firing: {
      items: components["schemas"]["CloudEvent"][];
      /** @description The `after` of the next page, or null on the last one */
      next: string | null;
      /** @description Where to go on, also once more has come */
      end: string;
    };
    /** @description A page of a list */
    Page_Instance: {
      items: {
        /** Format: int64 */
        id: number;
        rule: string;
        stage: number;
        /** @description Whether its stage is complete, and waits for a condition */
        checking: boolean;
        deadline: components["schemas"]["Timestamp"] | null;
        fields: components["schemas"]["Fields"];
        /** @description The fields with their types */
        bindings: components["schemas"]["Row"];
        causes: components["schemas"]["Cause"][];
        /** @description The time of its first event */
        started: components["schemas"]["Timestamp"];
        replaced: components["schemas"]["Timestamp"] | null;
      }[];
      /** @description The `after` of the next page, or null on the last one */
      next: string | null;
      /** @description Where to go on, also once more has come */
      end: string;
    };
    Partition: {
      /** Format: int32 */
      number: number;
      worker: string | null;
      /**
       * Format: int64
       * @description Messages that its worker has yet to take
       */
      behind: number | null;
      /**
       * Format: int64
       * @description The size of its stream
       */
      bytes: number | null;
    };
    PasswordLogin: {
      name: string;
      password: string;
    };
    /** @description An error, as RFC 9457 says */
    ProblemDetails: {
      type: string;
      /** @description The name of the status */
      title: string | null;
      /** Format: int32 */
      status: number;
      /** @description The cause */
      detail: string;
    };
    ProviderLogin: {
      redirect: string;
      code: string;
      verifier: string;
    };
    ProviderStart: {
      /** @description The address of the console */
      redirect: string;
      /** @description Whether the provider must ask for a login even if it knows the browser */
      fresh?: boolean;
    };
    /** @description How many quads had changed. */
    Reconciled: {
      inserted: number;
      deleted: number;
    };
    Refusal: {
      time: components["schemas"]["Timestamp"];
      /** @description The authenticated name of the writer, or the empty string */
      user: string;
      origin: string;
      /** @description The rules that have refused it */
      rules: string[];
      /** @description What the writer was told */
      message: string;
      /** @description The first results of its SHACL report, with the fields of a Violation rule */
      violations: components["schemas"]["Row"][];
      /** @description How many results that report has in all */
      violationCount: number;
    };
    Refusals: {
      items: components["schemas"]["Refusal"][];
    };
    /** @description What a draft would have fired for the kept history */
    Replayed: {
      /** @description How many kept firings each rule has that the draft awaits */
      inputs: {
        [key: string]: number;
      };
      since: components["schemas"]["Timestamp"] | null;
      /** @description How often each of the draft's complex events and streams fired */
      counts: {
        [key: string]: number;
      };
      /** @description The first of those firings */
      fired: components["schemas"]["ReplayedFiring"][];
      warnings: string[];
    };
    ReplayedFiring: {
      rule: string;
      time: components["schemas"]["Timestamp"];
      fields: components["schemas"]["Fields"];
      causes: components["schemas"]["Cause"][];
    };
    Reverted: {
      /**
       * Format: int64
       * @description The number of the new commit
       */
      commit: number | null;
      inserted: number;
      deleted: number;
    };
    /** @enum {string} */
    Right: "read" | "write" | "rules" | "sources" | "accounts" | "metrics";
    /** @description Fields as a row of SPARQL's JSON results */
    Row: {
      [key: string]: components["schemas"]["Term"];
    };
    Rule: {
      name: string;
      /** @description The rule's IRI */
      type: string;
      kind: components["schemas"]["RuleKind"];
      active: boolean;
      /** @description Whether `active` overrides the rule's ev:isActive */
      switched: boolean;
      /** @description The active rules that miss its events, directly or through others, because it is switched off */
      affects: string[];
      /** @description The rules that are switched off, and whose events it misses. An absence of those always holds. */
      awaitsInactive: string[];
      /**
       * Format: int64
       * @description All of them, also across restarts
       */
      firings: number;
      /**
       * Format: int64
       * @description Attempts at the rule's actions that succeeded
       */
      delivered: number;
      /**
       * Format: int64
       * @description Attempts that failed
       */
      failed: number;
      /** @description Events that wait for a condition */
      heldEvents: number;
      /** @description Events that a stream's windows stand for */
      windowEvents: number;
      /** @description Firings that ev:gather holds back */
      gatheredFirings: number;
      clock: components["schemas"]["RuleClock"] | null;
      lastError: components["schemas"]["DatedError"] | null;
      lastDeliveryError: components["schemas"]["DatedError"] | null;
      /**
       * Format: int64
       * @description Deliveries that have failed, and wait for a retry
       */
      retrying: number;
      /**
       * Format: int64
       * @description Among them are the events that the rule has set aside
       */
      deadLetters: number;
      /** @description The graph that a view keeps */
      into?: string;
      openInstances: number;
      /** @description Those of them that an earlier version of the rule has started, and that finish under it */
      outdatedInstances: number;
      instancesByStage: number[];
      /** @description Counts by reason */
      misses: {
        [key: string]: number;
      };
    };
    /** @description With ev:timeFrom, the clock of the key that is furthest ahead, and how many events wait for their keys */
    RuleClock: {
      time: components["schemas"]["Timestamp"];
      eventsAhead: number;
    };
    RuleDetail: components["schemas"]["Rule"] & {
      /** @description The active rules that await its events, directly or through others */
      awaitedBy: string[];
      /** @description The latest misses for each reason, oldest first */
      samples: components["schemas"]["Miss"][];
      outline: components["schemas"]["Outline"];
    };
    /** @enum {string} */
    RuleKind:
      | "Insert"
      | "Delete"
      | "Update"
      | "Change"
      | "Appear"
      | "Disappear"
      | "Violation"
      | "Repair"
      | "Table"
      | "External"
      | "Timer"
      | "Complex"
      | "Stream"
      | "View";
    /** @description An error or a warning, and where in a document it is */
    RuleProblem: {
      /** @enum {string} */
      severity: "error" | "warning";
      message: string;
      help: string;
      rule: string | null;
      document: string;
      line: number;
      /** @description In characters */
      column: number;
      endColumn: number;
    };
    RuleVersion: {
      /** @description When the next version took its place */
      replaced: components["schemas"]["Timestamp"];
      /** @description How many of the open instances it has started */
      instances: number;
      /** @description The document that declared it */
      turtle: string;
      outline: components["schemas"]["Outline"];
    };
    RuleVersions: {
      items: components["schemas"]["RuleVersion"][];
    };
    Rules: {
      items: components["schemas"]["Rule"][];
      /** @description False while the counts lack a partition of the cluster */
      isWhole: boolean;
      warnings: string[];
      /** @description Why the last reload of the rule files failed */
      reloadError: string | null;
    };
    Server: {
      version: string;
      dataset: string;
      /**
       * Format: int32
       * @description The server's id in its cluster
       */
      frontEnd: number | null;
      /** @description Null while there are no users */
      user: string | null;
      rights: components["schemas"]["Right"][];
    };
    Source: {
      name: string;
      /** @description Names of External rules */
      events: string[];
      /** @description Those of them that no External rule has as its name now */
      unknownEvents: string[];
      active: boolean;
      /** @description Only in the answer to the request that made the token */
      readonly token?: string;
    };
    /** @description What is left out stays as it is */
    SourceChange: {
      /** @description Names of External rules, which take the place of all others */
      events?: string[] | null;
      /** @description Names to add. Unlike `events`, this and `revoke` undo nobody else's change. */
      grant?: string[] | null;
      revoke?: string[] | null;
      active?: boolean | null;
    };
    Sources: {
      items: components["schemas"]["Source"][];
    };
    Stage: {
      set: components["schemas"]["EventSet"];
      /** Format: int64 */
      within: number | null;
      /** @description The expression that gives the deadline in place of `within` */
      computedWithin: string | null;
      firesEachTime: boolean;
      waitsTillEnd: boolean;
      repeats: boolean;
      optional: boolean;
      finish: components["schemas"]["Finish"];
    };
    Status: {
      time: components["schemas"]["Timestamp"];
      /**
       * Format: int64
       * @description The number of the last commit
       */
      commit: number;
      /** @description False while the sums lack a partition of the cluster */
      isWhole: boolean;
      /**
       * Format: int64
       * @description The sum over all rules, as are `delivered` and `failed`
       */
      firings: number;
      /** Format: int64 */
      delivered: number;
      /** Format: int64 */
      failed: number;
      /** Format: int64 */
      pending: number;
      /** Format: int64 */
      dead: number;
      /** @description False under no-actions */
      actions: boolean;
      diskFull: boolean;
      store: components["schemas"]["StoreHealth"];
      /** @description By the name of the setting */
      limits: {
        [key: string]: components["schemas"]["LimitUse"];
      };
      /** @description The ids of the actions that have pending deliveries or dead letters */
      busyActions: string[];
    };
    StoreHealth: {
      /** @description The address of the upstream store, or null for the embedded one */
      upstream: string | null;
      error: string | null;
      reconciled: components["schemas"]["Timestamp"] | null;
    };
    /** @description An RDF term, as in SPARQL's JSON results */
    Term: {
      /** @description `uri`, `bnode`, `literal` or `triple` */
      type: string;
      value:
        | string
        | {
            subject: components["schemas"]["Term"];
            predicate: components["schemas"]["Term"];
            object: components["schemas"]["Term"];
          };
      datatype?: string;
      "xml:lang"?: string;
      "its:dir"?: string;
    };
    /** @description Each property that has a literal, and that literal */
    Terms: [string, string][];
    Timeline: {
      event: components["schemas"]["Firing"];
      causes: components["schemas"]["TimelineCause"][];
      change: components["schemas"]["Change"] | null;
    };
    TimelineCause: components["schemas"]["Cause"] & {
      /** @description Its fields with their types */
      bindings: components["schemas"]["Row"];
      /** @description The id of the firing that the cause was */
      id: string;
      /** @description Whether that firing is still kept */
      isKept: boolean;
      /**
       * Format: int32
       * @description The stage that took it
       */
      stage: number | null;
      change: components["schemas"]["Change"] | null;
    };
    /**
     * Format: date-time
     * @description A time in UTC, to the millisecond
     */
    Timestamp: string;
    /** @description What one step did */
    TrialStep: {
      fired: components["schemas"]["Excerpt_TrialEvent"];
      calls: components["schemas"]["Excerpt_TrialEvent"];
      failures: components["schemas"]["Excerpt_String"];
      misses: components["schemas"]["Excerpt_TrialMiss"];
      open: components["schemas"]["Excerpt_TrialInstance"];
      time: components["schemas"]["Timestamp"];
      error: string | null;
    };
    User: {
      name: string;
      rights: components["schemas"]["Right"][];
    };
    /** @description What is left out stays as it is */
    UserChange: {
      password?: string | null;
      /** @description Takes the place of all rights */
      rights?: components["schemas"]["Right"][] | null;
      /** @description Rights to add. Unlike `rights`, this and `revoke` undo nobody else's change. */
      grant?: components["schemas"]["Right"][] | null;
      revoke?: components["schemas"]["Right"][] | null;
    };
    Users: {
      items: components["schemas"]["User"][];
    };
    /** @description What is wrong with a draft, and what a trial of it did */
    Verdict: {
      valid: boolean;
      /** @description What the problems call the draft */
      document: string;
      problems: components["schemas"]["RuleProblem"][];
      /** @description Those of the draft's rules, and of the rules that they await, that are switched off */
      inactive: string[];
      /** @description The names of the draft's rules */
      rules: string[];
      /** @description The rules that saving the draft would remove */
      removes?: string[];
      /** @description How many open instances and waiting events each rule would lose by that */
      drops?: {
        [key: string]: number;
      };
      /** @description The hosts that an administrator must allow before the draft can be saved */
      hosts?: string[];
      /** @description What each step of a trial did */
      steps?: components["schemas"]["TrialStep"][];
      replayed?: components["schemas"]["Replayed"];
    };
  };
  responses: never;
  parameters: never;
  requestBodies: never;
  headers: never;
  pathItems: never;
}
export type Accepted = components["schemas"]["Accepted"];
export type Action = components["schemas"]["Action"];
export type Authorization = components["schemas"]["Authorization"];
export type AwaitedRule = components["schemas"]["AwaitedRule"];
export type Backfill = components["schemas"]["Backfill"];
export type BulkCount = components["schemas"]["BulkCount"];
export type Cause = components["schemas"]["Cause"];
export type Change = components["schemas"]["Change"];
export type CloudEvent = components["schemas"]["CloudEvent"];
export type Cluster = components["schemas"]["Cluster"];
export type Commit = components["schemas"]["Commit"];
export type Commits = components["schemas"]["Commits"];
export type Condition = components["schemas"]["Condition"];
export type DatedError = components["schemas"]["DatedError"];
export type Delivery = components["schemas"]["Delivery"];
export type DeliveryLog = components["schemas"]["DeliveryLog"];
export type DeliveryLogs = components["schemas"]["DeliveryLogs"];
export type DeliveryState = components["schemas"]["DeliveryState"];
export type Document = components["schemas"]["Document"];
export type Documents = components["schemas"]["Documents"];
export type Draft = components["schemas"]["Draft"];
export type Estimate = components["schemas"]["Estimate"];
export type EventSet = components["schemas"]["EventSet"];
export type ExcerptString = components["schemas"]["Excerpt_String"];
export type ExcerptTrialEvent = components["schemas"]["Excerpt_TrialEvent"];
export type ExcerptTrialInstance = components["schemas"]["Excerpt_TrialInstance"];
export type ExcerptTrialMiss = components["schemas"]["Excerpt_TrialMiss"];
export type FieldValue = components["schemas"]["FieldValue"];
export type Fields = components["schemas"]["Fields"];
export type Finish = components["schemas"]["Finish"];
export type Fired = components["schemas"]["Fired"];
export type Firing = components["schemas"]["Firing"];
export type FiringData = components["schemas"]["FiringData"];
export type Forwarded = components["schemas"]["Forwarded"];
export type ForwardedBatch = components["schemas"]["ForwardedBatch"];
export type FrontEnd = components["schemas"]["FrontEnd"];
export type Hosts = components["schemas"]["Hosts"];
export type Instance = components["schemas"]["Instance"];
export type JsonEvents = components["schemas"]["JsonEvents"];
export type LimitUse = components["schemas"]["LimitUse"];
export type LogLine = components["schemas"]["LogLine"];
export type LoginWays = components["schemas"]["LoginWays"];
export type Miss = components["schemas"]["Miss"];
export type NewHost = components["schemas"]["NewHost"];
export type NewSession = components["schemas"]["NewSession"];
export type NewSource = components["schemas"]["NewSource"];
export type NewUser = components["schemas"]["NewUser"];
export type Operand = components["schemas"]["Operand"];
export type Operator = components["schemas"]["Operator"];
export type Outline = components["schemas"]["Outline"];
export type PageDelivery = components["schemas"]["Page_Delivery"];
export type PageFiring = components["schemas"]["Page_Firing"];
export type PageInstance = components["schemas"]["Page_Instance"];
export type Partition = components["schemas"]["Partition"];
export type PasswordLogin = components["schemas"]["PasswordLogin"];
export type ProblemDetails = components["schemas"]["ProblemDetails"];
export type ProviderLogin = components["schemas"]["ProviderLogin"];
export type ProviderStart = components["schemas"]["ProviderStart"];
export type Reconciled = components["schemas"]["Reconciled"];
export type Refusal = components["schemas"]["Refusal"];
export type Refusals = components["schemas"]["Refusals"];
export type Replayed = components["schemas"]["Replayed"];
export type ReplayedFiring = components["schemas"]["ReplayedFiring"];
export type Reverted = components["schemas"]["Reverted"];
export type Right = components["schemas"]["Right"];
export type Row = components["schemas"]["Row"];
export type Rule = components["schemas"]["Rule"];
export type RuleClock = components["schemas"]["RuleClock"];
export type RuleDetail = components["schemas"]["RuleDetail"];
export type RuleKind = components["schemas"]["RuleKind"];
export type RuleProblem = components["schemas"]["RuleProblem"];
export type RuleVersion = components["schemas"]["RuleVersion"];
export type RuleVersions = components["schemas"]["RuleVersions"];
export type Rules = components["schemas"]["Rules"];
export type Server = components["schemas"]["Server"];
export type Source = components["schemas"]["Source"];
export type SourceChange = components["schemas"]["SourceChange"];
export type Sources = components["schemas"]["Sources"];
export type Stage = components["schemas"]["Stage"];
export type Status = components["schemas"]["Status"];
export type StoreHealth = components["schemas"]["StoreHealth"];
export type Term = components["schemas"]["Term"];
export type Terms = components["schemas"]["Terms"];
export type Timeline = components["schemas"]["Timeline"];
export type TimelineCause = components["schemas"]["TimelineCause"];
export type Timestamp = components["schemas"]["Timestamp"];
export type TrialStep = components["schemas"]["TrialStep"];
export type User = components["schemas"]["User"];
export type UserChange = components["schemas"]["UserChange"];
export type Users = components["schemas"]["Users"];
export type Verdict = components["schemas"]["Verdict"];
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
