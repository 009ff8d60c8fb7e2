import { duration, figure } from "../format";
import { useLive } from "../live";
import { Card, Empty, Missing, Table } from "../parts/basics";
import { Chart, colours } from "../parts/Chart";
import { Command } from "../parts/Command";
import { type Cluster, hasEnded, type Study, type Worker } from "../types";

function hardware({ has }: Worker): string {
  const parts = [
    has.cores && `${has.cores} cores`,
    has.memory_mb && `${figure(has.memory_mb / 1024, 2)} GB a slot`,
    has.gpu && "GPU",
  ];
  return parts.filter(Boolean).join(", ") || "not declared";
}

function Workers({ workers }: { workers: Worker[] }) {
  if (workers.length === 0)
    return <Empty>No worker is connected. The command below adds one.</Empty>;
  return (
    <Table
      label="Workers"
      head={
        <>
          <th>Worker</th>
          <th>Hardware</th>
          <th>Busy slots</th>
          <th>Tasks now</th>
          <th class="number">Tasks a minute</th>
          <th class="number">Finished</th>
        </>
      }
    >
      {workers.map((worker) => (
        <tr key={worker.id}>
          <td>
            {worker.name} <span class="hint">{worker.version}</span>{" "}
            {!!worker.set_aside.length && <span class="badge">set aside</span>}
            {worker.yielding && <span class="badge">yielding</span>}
            {worker.version_mismatch && <span class="badge">another version</span>}
          </td>
          <td>{hardware(worker)}</td>
          <td>
            {worker.yielding
              ? "none, as its owner needs it"
              : `${worker.tasks.length} of ${worker.slots}`}
          </td>
          <td>
            {worker.tasks.map((task) => (
              <div key={task.id}>
                {task.type}, for {duration(task.running_s)}
              </div>
            ))}
          </td>
          <td class="number">{figure(worker.tasks_per_minute, 3)}</td>
          <td class="number">{figure(worker.finished)}</td>
        </tr>
      ))}
    </Table>
  );
}

function SetAside({ workers }: { workers: Worker[] }) {
  const faults = workers.flatMap((worker) =>
    worker.set_aside.map((fault) => ({ worker, ...fault })),
  );
  if (faults.length === 0) return null;
  return (
    <Card heading="Set aside" wide>
      {faults.map(({ worker, types, cause }) => (
        <div key={`${worker.id} ${types.join()}`}>
          <p>
            <strong>{worker.name}</strong> gets no tasks of {types.join(", ")}, as
          </p>
          <pre class="banner">{cause}</pre>
        </div>
      ))}
      <p class="hint">
        Their failures cost the study nothing. Each is tried again within a minute, and goes back to
        work once it is mended.
      </p>
    </Card>
  );
}

function OtherVersions({ workers }: { workers: Worker[] }) {
  const mismatched = workers.filter((worker) => worker.version_mismatch);
  if (mismatched.length === 0) return null;
  return (
    <Card heading="Workers of another version" wide>
      {mismatched.map((worker) => (
        <p key={worker.id}>The {worker.version_mismatch}.</p>
      ))}
    </Card>
  );
}

function Queues({ cluster }: { cluster: Cluster }) {
  const queues = cluster.queues.filter(
    (queue) => queue.type === cluster.type || queue.queued + queue.running > 0,
  );
  if (queues.length === 0) return <Empty>No task waits or runs.</Empty>;
  return (
    <>
      <Table
        label="Queues"
        head={
          <>
            <th>Type</th>
            <th class="number">Waiting</th>
            <th class="number">Running</th>
            <th class="number">Slots</th>
          </>
        }
      >
        {queues.map((queue) => (
          <tr key={queue.type}>
            <td>{queue.type}</td>
            {[queue.queued, queue.running - (queue.unattended ?? 0), queue.slots].map(
              (count, i) => (
                <td key={i} class="number">
                  {figure(count)}
                </td>
              ),
            )}
          </tr>
        ))}
      </Table>
      {queues.map(
        (queue) =>
          queue.waiting_because && (
            <p key={queue.type}>
              Tasks of {queue.type} wait because {queue.waiting_because}.
            </p>
          ),
      )}
      {queues.map(
        ({ type, unattended }) =>
          !!unattended && (
            <p key={type}>
              {figure(unattended)} more of {type} went to a worker that has fallen silent. They go
              out again when their leases end.
            </p>
          ),
      )}
    </>
  );
}

function AddWorker({ command }: { command: string }) {
  const isLocal = /\/\/(127\.|localhost|\[::1\])/.test(command);
  return (
    <Card heading="Add a worker">
      <Command text={command} />
      <p class="hint">
        {isLocal
          ? "This address works on the producer's machine only. For other machines, start the search or the router with --host 0.0.0.0. Under Compose, open this page by the machine's name."
          : "Run it on any machine that has brood. It needs no copy of the data."}
      </p>
      {command.includes("YOUR_TOKEN") && (
        <p class="hint">In place of YOUR_TOKEN, put the token that you logged in with.</p>
      )}
      {command.includes(" --run") && (
        <p class="hint">
          That machine needs its own copy of your program. Name it after the = sign and inside the
          quotes, as it is called there.
        </p>
      )}
    </Card>
  );
}

function LiveCluster() {
  const live = useLive<Cluster>("cluster");
  const cluster = live.data;
  if (!cluster) return <Missing live={live} />;
  const { timeline } = cluster;
  if (cluster.error) {
    return (
      <Card heading="The router does not answer">
        <p>
          So nothing is known of workers or queues. The study goes on by itself when it is back.
        </p>
        <pre class="error">{cluster.error}</pre>
      </Card>
    );
  }
  return (
    <div class="cards">
      <SetAside workers={cluster.workers} />
      <OtherVersions workers={cluster.workers} />
      <Card heading="Workers" wide>
        <Workers workers={cluster.workers} />
      </Card>
      <Card
        heading="Busy and idle slots"
        wide
        tools={
          <span class="hint">
            {cluster.busy} of {cluster.slots} busy; grey is idle
          </span>
        }
      >
        <Chart
          xLabel="Time"
          x={timeline.map((span) => span.seconds)}
          xKind="time"
          whole
          series={[
            {
              label: "Slots",
              values: timeline.map((span) => span.slots),
              colour: colours.quiet,
              style: "area",
            },
            {
              label: "Busy",
              values: timeline.map((span) => span.busy),
              colour: colours.main,
              style: "area",
            },
          ]}
        />
      </Card>
      <Card heading="Queues">
        <Queues cluster={cluster} />
      </Card>
      <AddWorker command={cluster.join_command} />
    </div>
  );
}

export function ClusterPage({ study }: { study: Study }) {
  return (
    <>
      <h1>Cluster</h1>
      {!hasEnded(study) ? (
        <LiveCluster />
      ) : (
        <Empty>
          {study.runs_elsewhere
            ? "Its workers are on the dashboard of the search that runs this study."
            : "This study is not running, so it has no workers."}
        </Empty>
      )}
    </>
  );
}
