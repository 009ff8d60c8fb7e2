import type { ComponentChildren } from "preact";
import { withQuery } from "../address";
import { duration, figure, title } from "../format";
import { LabelVideo } from "../lab/LabelVideo";
import { FolderActions, StopButton } from "../lab/StudyActions";
import { useLive } from "../live";
import { Card, Empty, Facts, IndividualLink, Missing, Stat } from "../parts/basics";
import { Chart, colours } from "../parts/Chart";
import { Leaders } from "../parts/Leaders";
import { Recommended } from "../parts/Recommended";
import { useForm } from "../parts/SettingsForm";
import { Tradeoff } from "../parts/Tradeoff";
import { BestModel } from "../study/BestModel";
import { Limits, PauseOrResume } from "../study/steering";
import { hasEnded, isByHand, type ListedStudy, type Progress, type Study } from "../types";
import { plainWords } from "../wording";

/** What the best may be drawn against. The first is the default. */
function axesOf(study: Study) {
  const axes = [
    { name: "steps", key: "steps", now: study.steps },
    { name: "time", key: "seconds", now: study.seconds },
    { name: "evaluations", key: "evaluation", now: study.evaluations },
  ] as const;
  return axes.filter(({ now }) => now !== null);
}

function BestSoFar(props: {
  study: Study;
  progress: Progress;
  axis: ReturnType<typeof axesOf>[0];
}) {
  const { study, progress, axis } = props;
  const hasChampions = study.steps !== null;
  const { sample, improvements } = progress;
  const points = [
    ...(sample[axis.key] ?? []).map((x, i) => ({ x, one: sample.fitness[i] ?? null, best: null })),
    ...improvements.map((row) => ({ x: row[axis.key] ?? 0, one: null, best: row.fitness })),
    {
      x: axis.now ?? 0,
      one: null,
      best: improvements.at(-1)?.fitness ?? null,
    },
  ].sort((a, b) => a.x - b.x);
  return (
    <Chart
      xLabel={title(axis.name)}
      x={points.map((point) => point.x)}
      xKind={axis.name === "time" ? "time" : "count"}
      pinsOutliers
      series={[
        {
          label: "Individuals",
          values: points.map((point) => point.one),
          colour: colours.quiet,
          style: "dots",
        },
        {
          label: hasChampions ? "Champion, on the validation seeds" : "Best",
          values: points.map((point) => point.best),
          colour: colours.main,
          style: "steps",
        },
      ]}
    />
  );
}

function timeNote(study: Study): string {
  const { stop, seconds, seconds_left: left } = study;
  const limit =
    typeof stop.minutes === "number" ? `of ${duration(60 * stop.minutes)}` : "no time limit";
  if (left === null || isByHand(study)) return limit;
  const isEstimate = left < 60 * (stop.minutes ?? Infinity) - seconds - 1;
  return `${limit}; ${isEstimate ? "about " : ""}${duration(left)} left`;
}

function Stats({ study }: { study: Study }) {
  const { best, stop } = study;
  return (
    <div class="stats wide">
      <Stat
        label={study.steps === null ? "Best fitness" : "Validation return"}
        note={
          <>
            {best && <IndividualLink id={best.id} />}
            {stop.fitness !== null && study.target.isThis && ` stops at ${figure(stop.fitness)}`}
          </>
        }
      >
        {figure(best?.fitness)}
      </Stat>
      <Stat
        label="Evaluations"
        share={stop.evaluations ? study.evaluations / stop.evaluations : undefined}
        note={
          stop.evaluations === null
            ? `${figure((60 * study.evaluations) / Math.max(1, study.seconds), 3)} a minute`
            : `of ${figure(stop.evaluations)}`
        }
      >
        {figure(study.evaluations)}
      </Stat>
      {study.steps !== null && (
        <Stat
          label="Steps"
          share={stop.steps ? study.steps / stop.steps : undefined}
          note={
            stop.steps
              ? `of ${figure(stop.steps)}`
              : `${figure(study.steps / Math.max(1, study.seconds), 3)} a second`
          }
        >
          {figure(study.steps)}
        </Stat>
      )}
      <Stat
        label="Running time"
        share={stop.minutes ? study.seconds / 60 / stop.minutes : undefined}
        note={timeNote(study)}
      >
        {duration(study.seconds)}
      </Stat>
      <Stat
        label="Failed"
        note={
          study.failed > 0 ? (
            <a href="#/individuals?state=failed">See why</a>
          ) : (
            !hasEnded(study) && `${figure(study.in_flight)} in flight`
          )
        }
      >
        {figure(study.failed)}
      </Stat>
    </div>
  );
}

/** Whether a setting is set, and no table of further settings. */
function isBrief(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0 && value.every(isBrief);
  return Boolean(value) && typeof value !== "object";
}

function DataUsed({ study: { data, notes } }: { study: Study }) {
  if (notes.length === 0) return data === null ? null : <p class="data">Data: {data}</p>;
  return (
    <details class="data">
      <summary>{data === null ? "Notes on this study" : `Data: ${data}`}</summary>
      <p class="hint">{plainWords(notes.join(" "))}</p>
    </details>
  );
}

export function StudyPage(props: {
  study: Study;
  listed?: ListedStudy;
  query: URLSearchParams;
  /** Banners and the like, which stand below the name. */
  children: ComponentChildren;
}) {
  const { study, listed, query } = props;
  const form = useForm();
  const live = useLive<Progress>(`progress?${new URLSearchParams(study.scope)}`, 2000);
  const progress = live.data;
  const axes = axesOf(study);
  const axis = axes.find(({ name }) => name === query.get("x")) ?? axes[0];
  const { name: problem, ...settings } = study.problem;
  const nothingYet = progress ? (
    <Empty>
      No individual has succeeded yet.{" "}
      {!hasEnded(study) && <a href="#/cluster">See what the workers are doing.</a>}
    </Empty>
  ) : (
    <Missing live={live} />
  );
  const axisSwitch = (
    <nav class="switch" aria-label="Horizontal axis">
      {axes.map((one, i) => (
        <a
          key={one.name}
          href={withQuery({ x: i > 0 ? one.name : "" })}
          aria-current={one === axis}
        >
          {title(one.name)}
        </a>
      ))}
    </nav>
  );
  return (
    <>
      <div class="row heading">
        <h1>{study.name}</h1>
        <PauseOrResume study={study} form={form} />
        {listed && <StopButton listed={listed} />}
      </div>
      <DataUsed study={study} />
      {props.children}
      <div class="cards">
        {study.best && study.display.fitness_split !== null && (
          <BestModel key={study.scope.role} study={study} best={study.best.id} />
        )}
        {listed && study.best && study.display.takes_videos && <LabelVideo study={listed.name} />}
        {study.display.pages.includes("parameters") && <Recommended study={study} />}
        <Stats study={study} />
        <Card
          heading={study.steps === null ? "Best so far" : "Return"}
          tools={axisSwitch}
          wide={!study.axes}
        >
          {axis && progress?.improvements.length ? (
            <BestSoFar study={study} progress={progress} axis={axis} />
          ) : (
            nothingYet
          )}
        </Card>
        {study.axes && (
          <Card
            heading={`${title(study.axes.quality)} against cost`}
            tools={
              <span class="hint">Amber is the Pareto front; outliers lie on the lower edge</span>
            }
          >
            {progress?.front.length ? (
              <Tradeoff progress={progress} axes={study.axes} />
            ) : (
              nothingYet
            )}
          </Card>
        )}
        <Leaders study={study} />
        <Limits study={study} form={form} />
        <Card heading="What is searched">
          <Facts
            values={{
              problem,
              ...Object.fromEntries(Object.entries(settings).filter(([, value]) => isBrief(value))),
              algorithm: study.algorithm.name,
              seed: String(study.seed),
            }}
          />
        </Card>
      </div>
      {listed && (
        <div class="row bar">
          <FolderActions listed={listed} />
        </div>
      )}
    </>
  );
}
