// The latest writes that rules have refused, with their reports.

import type { VNode } from "preact";
import { get } from "../api";
import { counted } from "../format";
import { LIVE, useLoad } from "../load";
import type { Refusal, Refusals } from "../schema";
import { Empty, Show } from "../parts/states";
import { Table } from "../parts/table";
import { FieldList, RuleLink, Text, Time, Writer } from "../parts/values";

export function RefusalList(): VNode {
  return (
    <Show loaded={useLoad(() => get<Refusals>("refusals"), [], 2 * LIVE)}>
      {({ items }) =>
        items.length ? (
          <Table
            rows={items}
            // New ones come first, so an open report stays with its row.
            id={({ time }, at) => `${time} ${items.findLastIndex((it) => it.time === time) - at}`}
            columns={{
              Time: ({ time }) => <Time time={time} />,
              By: ({ user, origin }) => <Writer user={user} origin={origin} />,
              Rule: ({ rules }) =>
                rules.map((name) => (
                  <p>
                    <RuleLink name={name} />
                  </p>
                )),
              Why: (refusal) => <Report refusal={refusal} />,
            }}
          />
        ) : (
          <Empty>
            No write has been refused. A rule with <code>ev:refuse</code> does that, for example
            when a write would break a shape. The latest are then listed here.
          </Empty>
        )
      }
    </Show>
  );
}

function Report({ refusal: { message, violations, violationCount } }: { refusal: Refusal }): VNode {
  const others = violationCount - violations.length;
  return (
    <>
      <p class="lines">
        <Text text={message} most={400} />
      </p>
      {violationCount > 0 && (
        <details>
          <summary>Its report has {counted(violationCount, "result")}</summary>
          {violations.map((violation) => (
            <p class="violation">
              <FieldList bindings={violation} />
            </p>
          ))}
          {others > 0 && <p class="muted">and {counted(others, "other result")}</p>}
        </details>
      )}
    </>
  );
}
