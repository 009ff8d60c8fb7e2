// Failed individuals, by cause and worker.
import { figure } from "../format";
import { useLive } from "../live";
import type { FailureGroups } from "../types";
import { Card, IndividualLink, Missing, Table } from "./basics";

export function Failures({ failed }: { failed: number }) {
  const live = useLive<FailureGroups>("failures", 3000);
  if (!live.data) return <Missing live={live} />;
  const { read, causes, groups } = live.data;
  const limits = [
    causes > groups.length && `the ${groups.length} most frequent of ${figure(causes)} causes`,
    read >= 10_000 && `among the latest ${figure(read)} of ${figure(failed)}`,
  ];
  return (
    <Card
      heading="Why they failed"
      tools={<span class="hint">{limits.filter(Boolean).join(", ")}</span>}
    >
      <Table
        label="Causes"
        head={
          <>
            <th class="number">Failed</th>
            <th>Cause</th>
            <th>On</th>
            <th>Latest</th>
          </>
        }
      >
        {groups.map(({ cause, count, workers, latest }) => (
          <tr key={latest}>
            <td class="number">{figure(count)}</td>
            <td class="cause">{cause}</td>
            <td>
              {Object.entries(workers).map(([name, own]) => (
                <div key={name}>
                  {name}: {figure(own)}
                </div>
              ))}
            </td>
            <td>
              <IndividualLink id={latest} />
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}
