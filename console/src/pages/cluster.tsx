// The front ends, the workers, and the partitions that each of those runs.

import type { VNode } from "preact";
import { get } from "../api";
import { counted, number } from "../format";
import { LIVE, useLoad } from "../load";
import type { Cluster, Partition } from "../schema";
import { Badge, Empty, Heading, Notice, Section, Show } from "../parts/states";
import { Table } from "../parts/table";
import { Time } from "../parts/values";

export function ClusterPage(): VNode {
  return (
    <>
      <Heading title="Cluster" />
      <Show loaded={useLoad(() => get<Cluster>("cluster"), [], LIVE)}>
        {(cluster) => (
          <>
            <Orphans partitions={cluster.partitions} />
            <FrontEnds cluster={cluster} />
            <Workers cluster={cluster} />
            <Partitions partitions={cluster.partitions} />
          </>
        )}
      </Show>
    </>
  );
}

function Orphans({ partitions }: { partitions: Partition[] }): VNode | null {
  const count = partitions.filter(({ worker }) => !worker).length;
  return count ? (
    <Notice tone="warn">
      No worker answers for {counted(count, "partition")}. Events wait in JetStream until one takes
      over.
    </Notice>
  ) : null;
}

function FrontEnds({ cluster }: { cluster: Cluster }): VNode {
  return (
    <Section title="Front ends">
      <Table
        rows={cluster.frontEnds}
        id={({ id }) => id}
        columns={{
          "Front end": ({ id, isMain }) => (
            <>
              {id} {isMain && <Badge tone="plain">Main</Badge>}{" "}
              {id === cluster.frontEnd && <Badge tone="plain">This one</Badge>}
            </>
          ),
          Address: ({ url }) => url,
          "Relayed until": ({ relayedUntil }) => relayedUntil && <Time time={relayedUntil} />,
          "#Events kept": ({ unrelayed }) => number(unrelayed),
        }}
      />
    </Section>
  );
}

function Workers({ cluster: { name, workers, partitions } }: { cluster: Cluster }): VNode {
  const own = (worker: string): number[] =>
    partitions.filter((it) => it.worker === worker).map((it) => it.number);
  return (
    <Section title="Workers">
      {workers.length ? (
        <Table
          rows={workers}
          id={(worker) => worker}
          columns={{
            Worker: (worker) => worker,
            Partitions: (worker) => own(worker).join(", ") || "None",
          }}
        />
      ) : (
        <Empty>
          Nothing fires without a worker. Start one with{" "}
          <code>triplewire worker --nats URL --cluster {name}</code>.
        </Empty>
      )}
    </Section>
  );
}

function Partitions({ partitions }: { partitions: Partition[] }): VNode {
  return (
    <Section title="Partitions">
      <Table
        rows={partitions}
        id={(it) => it.number}
        columns={{
          Partition: (it) => it.number,
          Worker: ({ worker }) => worker ?? <Badge tone="bad">None</Badge>,
          "#Messages behind": ({ behind }) => (behind === null ? "–" : number(behind)),
          "#Stream in kB": ({ bytes }) => (bytes === null ? "–" : number(bytes / 1e3)),
        }}
      />
    </Section>
  );
}
