import { useCallback, useEffect, useState } from "preact/hooks";
import { studyPath, useLive } from "../api";
import { anyValue, figure, title } from "../format";
import { Card, Empty, Table } from "../parts/basics";
import { Chart, colours, type Series } from "../parts/Chart";
import type { ListedStudy, Progress, Study } from "../types";
import { studyLink } from "./links";

interface Compared {
  study: Study;
  progress: Progress;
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
  give,
}: {
  name: string;
  give: (name: string, compared: Compared) => void;
}) {
  const { data: study, refusal } = useLive<Study>(`${studyPath(name)}/study`, 3000);
  const { data: progress } = useLive<Progress>(`${studyPath(name)}/progress`, 3000);
  useEffect(() => {
    if (study && progress) give(name, { study, progress });
  }, [study, progress]);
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
  const series = props.all.map(({ study }, i) => ({
    label: study.name,
    values: x.map((at) => lines[i]?.get(at) ?? null),
    colour: palette[i] ?? colours.quiet,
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

export function ComparePage({ query }: { query: URLSearchParams }) {
  const names = query.getAll("study").slice(0, palette.length);
  const [known, setKnown] = useState(new Map<string, Compared>());
  const give = useCallback((name: string, one: Compared) => {
    setKnown((old) => new Map(old).set(name, one));
  }, []);
  const listed =
    useLive<ListedStudy[]>("/studies", 60_000).data?.filter(({ name }) => names.includes(name)) ??
    [];
  const differs = (key: "data" | "problem") => new Set(listed.map((study) => study[key])).size > 1;
  const all = names.flatMap((name) => known.get(name) ?? []);
  const axes = all.find(({ study }) => study.axes)?.study.axes;
  const overTime = ({ study, progress }: Compared): Line => [
    ...progress.improvements.map((row): Line[0] => [row.seconds, row.fitness]),
    [study.seconds, study.best?.fitness ?? null],
  ];
  return (
    <>
      <h1>Comparison</h1>
      {names.map((name) => (
        <Source key={name} name={name} give={give} />
      ))}
      {query.getAll("study").length > names.length && (
        <p class="hint">Only the first {names.length} are shown.</p>
      )}
      {(differs("data") || differs("problem")) && (
        <p class="banner" role="alert">
          These studies differ in their {differs("problem") ? "problem" : "data"}, so their figures
          do not compare.
        </p>
      )}
      {all.length === 0 ? (
        <Empty>Loading…</Empty>
      ) : (
        <div class="cards">
          <Card heading="Best so far" wide={!axes}>
            <Lines all={all} lineOf={overTime} xLabel="Time" xKind="time" style="steps" />
          </Card>
          {axes && (
            <Card heading={`${title(axes.quality)} against cost`}>
              <Lines
                all={all}
                lineOf={({ progress }) => progress.front.map((row) => [row.cost, row.quality])}
                xLabel={axes.cost}
                xKind="log"
              />
            </Card>
          )}
          <Card heading="Differing settings" wide>
            <Differences all={all} />
          </Card>
        </div>
      )}
    </>
  );
}
