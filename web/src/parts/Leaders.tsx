// The networks that train on in rounds: how far each has come, and who has trained it.
import { figure, title } from "../format";
import type { Study } from "../types";
import { Card, IndividualLink } from "./basics";
import { Chart, colours } from "./Chart";

type Leader = Study["leaders"][number];

function LeaderCard({ leader, quality }: { leader: Leader; quality: string }) {
  const latest = leader.points.at(-1);
  const workers = Object.entries(leader.samples_by_worker);
  const all = workers.reduce((sum, [, samples]) => sum + samples, 0);
  return (
    <Card heading={leader.role ? `The leading ${leader.role}` : "The leading network"} wide>
      <p>
        {figure(leader.samples)} samples so far.{" "}
        {latest && (
          <>
            Last validated as <IndividualLink id={latest.id} />.{" "}
          </>
        )}
        {leader.widening > 1 &&
          `It trains with ${leader.widening.toFixed(1)} times its MACs for now, and narrows to the limit in steps. `}
        {leader.is_rising ? "Its curve is still rising." : "Its curve has levelled off."}
      </p>
      <Chart
        xLabel="Samples"
        x={leader.points.map((point) => point.samples)}
        xKind="count"
        series={[
          {
            label: title(quality),
            values: leader.points.map((point) => point.quality),
            colour: colours.main,
          },
        ]}
      />
      {workers.length > 0 && (
        <table>
          <thead>
            <tr>
              <th>Worker</th>
              <th class="number">Samples</th>
              <th class="number">Share</th>
            </tr>
          </thead>
          <tbody>
            {workers.map(([name, samples]) => (
              <tr key={name}>
                <td>{name}</td>
                <td class="number">{figure(samples)}</td>
                <td class="number">{Math.round((100 * samples) / all)}%</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}

export function Leaders({ study }: { study: Study }) {
  const leaders = study.leaders.filter(({ role }) => role === (study.scope.role ?? role));
  return (
    <>
      {leaders.map((leader) => (
        <LeaderCard
          key={leader.points[0]?.id}
          leader={leader}
          quality={study.axes?.quality ?? ""}
        />
      ))}
    </>
  );
}
