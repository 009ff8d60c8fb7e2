// What a study of parameters advises: one setting under noise, and a front for several objectives.
import { useLive } from "../api";
import { anyValue, figure } from "../format";
import type { Recommendation, Trial } from "../types";
import { Card, IndividualLink, Table } from "./basics";
import { Chart, colours } from "./Chart";

/** Under the names that the user gave them. */
export function Values({ of }: { of: Record<string, unknown> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{anyValue(value)}</dd>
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
            <td>{anyValue(trial.parameters)}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

export function Recommended() {
  const {
    recommended,
    front,
    objectives = [],
  } = useLive<Recommendation>("recommendation", 5000).data ?? {};
  return (
    <>
      {recommended && (
        <Card heading="Recommended" wide>
          <p>
            Expect <strong>{figure(recommended.expected, 3)}</strong> on average, and with 95%
            confidence {figure(recommended.low, 3)} to {figure(recommended.high, 3)}.
            {recommended.risk >= 0.005 &&
              ` About ${Math.round(100 * recommended.risk)}% of its trials may fall.`}
          </p>
          <Values of={recommended.parameters} />
        </Card>
      )}
      {front && front.length > 0 && <Front trials={front} objectives={objectives} />}
    </>
  );
}
