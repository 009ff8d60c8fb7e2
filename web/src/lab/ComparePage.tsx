import { useCallback, useEffect, useState } from "preact/hooks";
import { studyPath } from "../api";
import { anyValue, figure, title } from "../format";
import { useLive } from "../live";
import { Card, Empty, Table } from "../parts/basics";
import { Chart, colours, type Series } from "../parts/Chart";
import type { ListedStudy, Progress, Study } from "../types";
import { studyLink } from "./links";

interface Compared {
  study: Study;
  progress: Progress;
  colour: string;
}

const palette = [
  colours.main,
  colours.second,
  "#7b6fe0",
  colours.wrong,
  "#3d8fe0",
  "#c45fb0",
  "#8aa636",
  colours.quiet,
];

/** Follows one study, and shows only what keeps it from that. */
function Source({
  name,
  colour,
  give,
}: {
  name: string;
  colour: string;
  give: (name: string, compared: Compared | null) => void;
}) {
  const { data: study, refusal } = useLive<Study>(`${studyPath(name)}/study`, 3000);
  const { data: progress } = useLive<Progress>(`${studyPath(name)}/progress`, 3000);
  useEffect(() => {
    if (refusal) give(name, null);
    else if (study && progress) give(name, { study, progress, colour });
  }, [study, progress, refusal]);
  return refusal ? (
    <p class="banner" role="alert">
      {name}: {refusal}
    </p>
  ) : null;
}

type Line = [x: number | null, y: number | null][];

function Lines(props: {
  all: Compared[];
  lineOf: (one: Compared) => Line;
  xLabel: string;
  xKind: "time" | "log";
  style?: Series["style"];
}) {
  const lines = props.all.map((one) => new Map(props.lineOf(one)));
  const x = [...new Set(lines.flatMap((line) => [...line.keys()]))]
    .filter((one) => one !== null)
    .sort((a, b) => a - b);
  const series = props.all.map(({ study, colour }, i) => ({
    label: study.name,
    values: x.map((at) => lines[i]?.get(at) ?? null),
    colour,
    style: props.style,
  }));
  return (
    <Chart
      xLabel={props.xLabel}
      xKind={props.xKind}
      x={props.xKind === "log" ? x.map(Math.log10) : x}
      series={series}
    />
  );
}

function Differences({ all }: { all: Compared[] }) {
  const settings = all.map(({ study }): Record<string, unknown> => {
    const { name: problem, ...ofProblem } = study.problem;
    const { name: algorithm, ...ofAlgorithm } = study.algorithm;
    return {
      problem,
      algorithm,
      ...ofProblem,
      ...ofAlgorithm,
      ...study.stop,
      seed: String(study.seed),
    };
  });
  const textsOf = (key: string) => settings.map((one) => anyValue(one[key] ?? "–"));
  const keys = [...new Set(settings.flatMap(Object.keys))].filter(
    (key) => new Set(textsOf(key)).size > 1,
  );
  const head = (
    <>
      <th>Setting</th>
      {all.map(({ study }) => (
        <th key={study.name}>
          <a href={studyLink(study.name)}>{study.name}</a>
        </th>
      ))}
    </>
  );
  return (
    <Table label="Differing settings" head={head}>
      {keys.map((key) => (
        <tr key={key}>
          <td>{title(key)}</td>
          {textsOf(key).map((text, i) => (
            <td key={i}>{text}</td>
          ))}
        </tr>
      ))}
      <tr>
        <td>Best fitness</td>
        {all.map(({ study }) => (
          <td key={study.name}>{figure(study.best?.fitness)}</td>
        ))}
      </tr>
    </Table>
  );
}

/** Studies share a chart only if they measure the same thing there. */
function groups(all: Compared[], measureOf: (study: Study) => string | undefined) {
  const grouped = Map.groupBy(all, ({ study }) => measureOf(study));
  return [...grouped].flatMap(([measure, some]) =>
    measure === undefined ? [] : { measure, some },
  );
}

function fitnessOf({ problem, axes }: Study): string {
  return axes ? `${axes.quality}, less a price on ${axes.cost}` : `the fitness of ${problem.name}`;
}

function Charts({ all }: { all: Compared[] }) {
  const overTime = ({ study, progress }: Compared): Line => [
    ...progress.improvements.map((row): Line[0] => [row.seconds, row.fitness]),
    [study.seconds, study.best?.fitness ?? null],
  ];
  const front = ({ progress }: Compared): Line =>
    progress.front.map((row) => [row.cost, row.quality]);
  const tradeoffOf = ({ axes }: Study) =>
    axes ? `${title(axes.quality)} against ${axes.cost}` : undefined;
  return (
    <>
      {groups(all, fitnessOf).map(({ measure, some }) => (
        <Card
          key={measure}
          heading="Best so far"
          tools={<span class="hint">{title(measure)}</span>}
        >
          <Lines all={some} lineOf={overTime} xLabel="Time" xKind="time" style="steps" />
        </Card>
      ))}
      {groups(all, tradeoffOf).map(({ measure, some }) => (
        <Card key={measure} heading={measure}>
          <Lines all={some} lineOf={front} xLabel={some[0]?.study.axes?.cost ?? ""} xKind="log" />
        </Card>
      ))}
    </>
  );
}

export function ComparePage({ query }: { query: URLSearchParams }) {
  const names = [...new Set(query.getAll("study"))].slice(0, palette.length);
  const [known, setKnown] = useState(new Map<string, Compared | null>());
  const give = useCallback((name: string, one: Compared | null) => {
    setKnown((old) => new Map(old).set(name, one));
  }, []);
  const listed =
    useLive<ListedStudy[]>("/studies", 60_000).data?.filter(({ name }) => names.includes(name)) ??
    [];
  const differs = (key: "data" | "problem") => new Set(listed.map((study) => study[key])).size > 1;
  const all = names.flatMap((name) => known.get(name) ?? []);
  const isLoading = names.some((name) => !known.has(name));
  const difference = [
    differs("problem") && "their problem",
    differs("data") && "their data",
    groups(all, fitnessOf).length > 1 && "what they measure",
  ].find(Boolean);
  return (
    <>
      <h1>Comparison</h1>
      {names.map((name, i) => (
        <Source key={name} name={name} colour={palette[i] ?? colours.quiet} give={give} />
      ))}
      {new Set(query.getAll("study")).size > names.length && (
        <p class="hint">Only the first {names.length} are shown.</p>
      )}
      {difference && (
        <p class="banner" role="alert">
          These studies differ in {difference}, so their figures do not compare.
        </p>
      )}
      {all.length === 0 ? (
        <Empty>
          {isLoading ? (
            "Loading…"
          ) : (
            <>
              There is no study to compare. <a href="#/">Tick some in the list.</a>
            </>
          )}
        </Empty>
      ) : (
        <div class="cards">
          <Charts all={all} />
          <Card heading="Differing settings" wide>
            <Differences all={all} />
          </Card>
        </div>
      )}
    </>
  );
}
