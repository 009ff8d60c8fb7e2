import { withQuery } from "../address";
import { exactValue, figure } from "../format";
import { useLive } from "../live";
import { Card, Empty, IndividualLink, Missing } from "../parts/basics";
import { Chart, colours, type Series } from "../parts/Chart";
import { Pager } from "../parts/Pager";
import type { Parameter, Parameters, Study } from "../types";

/** So many characters fit below a chart on a phone. */
const roomForLabels = 30;

function Scatter(props: { parameter: Parameter; fitness: (number | null)[]; best: number }) {
  const { name, log, values, choices, band = [] } = props.parameter;
  const keys = choices.map((choice) => JSON.stringify(choice));
  const place = (value: unknown, i: number) => {
    // Spread sideways, so that those of one choice do not hide each other.
    if (keys.length > 0) return keys.indexOf(JSON.stringify(value)) + ((i % 11) - 5) / 40;
    return log ? Math.log10(value as number) : (value as number);
  };
  const points: { x: number; i?: number; y?: number | null; model?: (typeof band)[0] }[] = [
    ...values.map((value, i) => ({ i, x: place(value, i), y: props.fitness[i] ?? null })),
    ...band.map((model) => ({ x: place(model.value, 5), model })),
  ].sort((a, b) => a.x - b.x);
  const modelled = (label: string, key: "mean" | "low" | "high"): Series => ({
    label,
    values: points.map(({ model }) => model?.[key] ?? null),
    colour: colours.second,
    style: key === "mean" ? "curve" : "edge",
  });

  const labels = choices.map((choice) =>
    Array.isArray(choice) ? JSON.stringify(choice) : exactValue(choice),
  );
  const labelsFit = labels.every((label) => (label.length + 1) * labels.length <= roomForLabels);
  const everyNth = Math.ceil((3 * labels.length) / roomForLabels);
  const numbers = labels.map((_, i) => (i % everyNth === 0 ? String(i + 1) : ""));
  const ofNumbers = log ? "log" : undefined;
  const ofChoices = labelsFit ? labels : numbers;

  const failed = points.map(({ y }) => (y === null ? -Infinity : null));
  const series: Series[] = [
    {
      label: "Fitness",
      values: points.map(({ y }) => y ?? null),
      colour: colours.quiet,
      style: "dots",
    },
    {
      label: "Best",
      values: points.map(({ i, y }) => (i === props.best ? (y ?? null) : null)),
      colour: colours.main,
      style: "marks",
    },
  ];
  if (failed.includes(-Infinity))
    series.push({ label: "Failed", values: failed, colour: colours.wrong, style: "dots" });
  if (band.length > 0)
    series.push(modelled("Mean", "mean"), modelled("Low", "low"), modelled("High", "high"));
  return (
    <>
      <Chart
        xLabel={name}
        xKind={labels.length > 0 ? ofChoices : ofNumbers}
        x={points.map(({ x }) => x)}
        pinsOutliers
        series={series}
      />
      {!labelsFit && (
        <ol class="hint choices">
          {labels.map((label, i) => (
            <li key={i}>{label}</li>
          ))}
        </ol>
      )}
    </>
  );
}

function Importance({ ranked }: { ranked: Parameter[] }) {
  // The page has only some of many parameters, whose shares may all be small, but never 0.
  const hasEffects = ranked.some(({ importance }) => importance);
  return (
    <Card heading="Importance" wide>
      <p class="hint">
        {hasEffects
          ? "Each parameter's share of how much the fitness varies over the whole ranges, by a model of trials from all over them."
          : "No parameter has an effect that stands out from the noise so far, so none is ranked."}{" "}
        Below, the amber line is the mean of the trials near each value, and the band holds 95% of
        them. The other parameters vary among those trials, so even an idle one may show a slope.
      </p>
      {hasEffects && (
        <ol class="ranking">
          {ranked.map(({ name, importance = 0 }) => (
            <li key={name}>
              <span>{name}</span>
              <progress value={importance} aria-label={name} />
              <span class="number">{Math.round(100 * importance)}%</span>
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}

export function ParametersPage({ study, query }: { study: Study; query: URLSearchParams }) {
  const offset = Number(query.get("offset"));
  const live = useLive<Parameters>(`parameters?state=any&offset=${offset}`, 3000);
  if (!live.data) return <Missing live={live} />;
  const { id, fitness, succeeded, failed, parameters, total, limit } = live.data;
  const highest = fitness.reduce<number>((most, one) => Math.max(most, one ?? most), -Infinity);
  const ofStudy = id.indexOf(study.best?.id ?? -1);
  // The study's news may be ahead of this list.
  const best = ofStudy >= 0 ? ofStudy : fitness.indexOf(highest);
  const bestId = id[best];
  const isSample = id.length < succeeded + failed;
  const ranked = parameters.toSorted((a, b) => (b.importance ?? 0) - (a.importance ?? 0));
  return (
    <>
      <h1>Parameters</h1>
      {id.length === 0 ? (
        <Empty>No individual has been evaluated yet.</Empty>
      ) : (
        <>
          <p class="hint">
            Fitness against each parameter, for{" "}
            {isSample && `a sample of ${figure(id.length)} of the `}
            {figure(succeeded + failed)} individuals. Higher is better, so a value that is minimised
            is negated.{" "}
            {failed > 0 &&
              (isSample
                ? `In all ${figure(failed)} failed; those in the sample are red, at the lower edge. `
                : `The ${figure(failed)} that failed are red, at the lower edge. `)}
            {bestId !== undefined && (
              <>
                The best is <IndividualLink id={bestId} />.
              </>
            )}
          </p>
          <div class="cards">
            {ranked[0]?.band && <Importance ranked={ranked} />}
            {ranked.map((parameter) => (
              <Card
                key={parameter.name}
                heading={parameter.name}
                tools={
                  best >= 0 && (
                    <span class="hint">best at {exactValue(parameter.values[best])}</span>
                  )
                }
              >
                <Scatter parameter={parameter} fitness={fitness} best={best} />
              </Card>
            ))}
          </div>
          {total > limit && (
            <Pager {...live.data} go={(to) => (location.hash = withQuery({ offset: to }))} />
          )}
        </>
      )}
    </>
  );
}
