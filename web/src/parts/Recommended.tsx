// What a study of parameters advises: one setting under noise, and a front for several objectives.
import { get } from "../api";
import { exactValue, exactValues, figure } from "../format";
import { useLive, useLoaded } from "../live";
import type { Individual, Recommendation, Study, Trial } from "../types";
import { Card, IndividualLink, Table } from "./basics";
import { Chart, colours } from "./Chart";

/** Under the names that the user gave them, and with every digit, as they are to be set. */
export function Values({ of }: { of: Record<string, unknown> }) {
  return (
    <dl class="facts exact">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{exactValue(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

function Front({ trials, objectives }: { trials: Trial[]; objectives: string[] }) {
  const [first = "", second = ""] = objectives;
  const of = (name: string) => (trial: Trial) => trial.metrics?.[name] as number;
  const sorted = trials.toSorted((a, b) => of(second)(a) - of(second)(b));
  return (
    <Card
      heading="Pareto front"
      tools={
        <span class="hint">
          {first} against {second}
        </span>
      }
      wide
    >
      <Chart
        xLabel={second}
        x={sorted.map(of(second))}
        series={[
          { label: first, values: sorted.map(of(first)), colour: colours.second, style: "marks" },
        ]}
      />
      <Table
        label="Pareto front"
        head={["Trial", ...objectives, "Parameters"].map((name) => (
          <th key={name}>{name}</th>
        ))}
      >
        {trials.map((trial) => (
          <tr key={trial.id}>
            <td>
              <IndividualLink id={trial.id} />
            </td>
            {objectives.map((name) => (
              <td key={name}>{figure(of(name)(trial), 4)}</td>
            ))}
            <td>{exactValues(trial.parameters)}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

function Advice({ advice }: { advice: NonNullable<Recommendation["recommended"]> }) {
  const { metric, expected, low, high, risk, trials } = advice;
  const times = trials === 1 ? "once" : `${figure(trials)} times`;
  return (
    <Card heading="Recommended" wide>
      <p>
        Expect <strong>{figure(expected, 3)}</strong> for <em>{metric}</em> on average
        {advice.is_rough
          ? ". That is a guess, as it takes ten trials to say how sure it is. "
          : `, and with 95% confidence ${figure(low, 3)} to ${figure(high, 3)}. `}
        {risk >= 0.005 && `About ${Math.round(100 * risk)}% of its trials may fall. `}
        {trials === 0 ? (
          <strong>These parameters have never been tried.</strong>
        ) : (
          `These parameters have been tried ${times}.`
        )}
      </p>
      <Values of={advice.parameters} />
    </Card>
  );
}

function BestTrial({ id, fitness }: { id: number; fitness: number }) {
  // A correction changes its fitness.
  const best = useLoaded(`${id} ${fitness}`, () => get<Individual>(`individuals/${id}`)).data;
  if (!best) return null;
  return (
    <Card heading="The best parameters" tools={<IndividualLink id={best.id} />} wide>
      <p>They gave {exactValues(best.metrics)}.</p>
      <div class="entries">
        <Values of={best.genome as Record<string, unknown>} />
      </div>
    </Card>
  );
}

export function Recommended({ study }: { study: Study }) {
  const { data } = useLive<Recommendation>("recommendation", 5000);
  if (!data) return null;
  const { recommended, front, objectives } = data;
  return (
    <>
      {recommended && <Advice advice={recommended} />}
      {front && front.length > 0 && <Front trials={front} objectives={objectives} />}
      {!recommended && !front && study.best && <BestTrial {...study.best} />}
    </>
  );
}
