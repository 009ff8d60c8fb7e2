import { withQuery } from "../address";
import { studyName, studyPath, useLive } from "../api";
import { duration, figure, title } from "../format";
import { BestModel } from "../lab/KeptModel";
import { Card, Empty, Facts, IndividualLink, Missing, Stat } from "../parts/basics";
import { ChangeButton } from "../parts/ChangeButton";
import { Chart, colours } from "../parts/Chart";
import { Leaders } from "../parts/Leaders";
import { Recommended } from "../parts/Recommended";
import { type Changes, SettingsForm } from "../parts/SettingsForm";
import { stopSettings } from "../parts/stop";
import { Tradeoff } from "../parts/Tradeoff";
import { hasEnded, type Progress, type Study } from "../types";

function askIfPassed(study: Study, stop: Changes): string | undefined {
  const reached = {
    minutes: study.seconds / 60,
    evaluations: study.evaluations,
    fitness: study.target.best?.fitness ?? -Infinity,
  };
  for (const [name, now] of Object.entries(reached)) {
    const limit = stop[name];
    if (typeof limit === "number" && limit <= now)
      return `The study is already at ${figure(now, 4)} in ${name}, so a limit of ${figure(limit)} ends it now. End it?`;
  }
}

function BestSoFar({
  study,
  progress,
  byTime,
}: {
  study: Study;
  progress: Progress;
  byTime: boolean;
}) {
  const axis = byTime ? "seconds" : "evaluation";
  const { sample, improvements } = progress;
  const points = [
    ...sample[axis].map((x, i) => ({ x, one: sample.fitness[i] ?? null, best: null })),
    ...improvements.map((row) => ({ x: row[axis], one: null, best: row.fitness })),
    {
      x: byTime ? study.seconds : study.evaluations,
      one: null,
      best: improvements.at(-1)?.fitness ?? null,
    },
  ].sort((a, b) => a.x - b.x);
  return (
    <Chart
      xLabel={byTime ? "Time" : "Evaluations"}
      x={points.map((point) => point.x)}
      xKind={byTime ? "time" : "count"}
      pinsOutliers
      series={[
        {
          label: "Individuals",
          values: points.map((point) => point.one),
          colour: colours.quiet,
          style: "dots",
        },
        {
          label: "Best",
          values: points.map((point) => point.best),
          colour: colours.main,
          style: "steps",
        },
      ]}
    />
  );
}

function timeNote({ stop, seconds, seconds_left: left }: Study): string {
  const limit =
    typeof stop.minutes === "number" ? `of ${duration(60 * stop.minutes)}` : "no time limit";
  if (left === null) return limit;
  const isEstimate = left < 60 * (stop.minutes ?? Infinity) - seconds - 1;
  return `${limit}; ${isEstimate ? "about " : ""}${duration(left)} left`;
}

function Stats({ study }: { study: Study }) {
  const { best, stop } = study;
  return (
    <div class="stats">
      <Stat
        label="Best fitness"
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
            `${figure(study.in_flight)} in flight`
          )
        }
      >
        {figure(study.failed)}
      </Stat>
    </div>
  );
}

function Steering({ study }: { study: Study }) {
  if (hasEnded(study) && studyName !== null) {
    const path = studyPath(studyName);
    return (
      <SettingsForm
        settings={stopSettings(study)}
        values={{ ...study.stop }}
        action="Resume"
        submit={(send, stop) => send("PATCH", path, { state: "running", stop })}
      />
    );
  }
  if (hasEnded(study)) {
    return (
      <Empty>
        This study is not running. To extend it, run its search again with the same{" "}
        <code>--out</code> and a larger budget.
      </Empty>
    );
  }
  const paused = study.phase === "paused";
  return (
    <SettingsForm
      settings={stopSettings(study)}
      values={{ ...study.stop }}
      action="Set stop conditions"
      doubt={(stop) => askIfPassed(study, stop)}
      submit={(send, stop) => send("PATCH", "study", { stop })}
    >
      <ChangeButton change={(send) => send("PATCH", "study", { paused: !paused })}>
        {paused ? "Resume" : "Pause"}
      </ChangeButton>
    </SettingsForm>
  );
}

/** Whether a setting is set, and no table of further settings. */
function isBrief(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0 && value.every(isBrief);
  return Boolean(value) && typeof value !== "object";
}

export function StudyPage({ study, query }: { study: Study; query: URLSearchParams }) {
  const live = useLive<Progress>(`progress?${new URLSearchParams(study.scope)}`, 2000);
  const progress = live.data;
  const byTime = query.get("x") !== "evaluations";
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
      <a href={withQuery({ x: "" })} aria-current={byTime}>
        Time
      </a>
      <a href={withQuery({ x: "evaluations" })} aria-current={!byTime}>
        Evaluations
      </a>
    </nav>
  );
  return (
    <>
      <h1>{study.name}</h1>
      {study.notes.length > 0 && <p class="hint">{study.notes.join(" ")}</p>}
      <Stats study={study} />
      <div class="cards">
        {study.display.pages.includes("parameters") && <Recommended />}
        <Card heading="Best so far" tools={axisSwitch} wide={!study.axes}>
          {progress?.improvements.length ? (
            <BestSoFar study={study} progress={progress} byTime={byTime} />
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
        {studyName !== null && study.best && study.display.takes_pictures && (
          <BestModel id={study.best.id} />
        )}
        <Card heading="Pause or extend">
          <Steering study={study} />
        </Card>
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
    </>
  );
}
