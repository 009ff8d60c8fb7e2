import { withQuery } from "../address";
import { send, useLive } from "../api";
import { duration, figure, title } from "../format";
import { Card, Empty, Facts, IndividualLink, Missing, Stat } from "../parts/basics";
import { Chart, colours } from "../parts/Chart";
import { inRole, RoleSwitch } from "../parts/roles";
import { SettingsForm } from "../parts/SettingsForm";
import { Tradeoff } from "../parts/Tradeoff";
import type { Progress, Setting, Study } from "../types";

const stopSettings: Setting[] = [
  { name: "minutes", type: "real", default: "", help: "Of running time, in all." },
  { name: "evaluations", type: "integer", default: "", help: "Failed ones count too." },
  { name: "fitness", type: "real", default: "", help: "Stop at this or better." },
];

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
  const ranked = sample.fitness.toSorted((a, b) => a - b);
  const poor = ranked[Math.floor(ranked.length / 10)];
  return (
    <Chart
      xLabel={byTime ? "Time" : "Evaluations"}
      x={points.map((point) => point.x)}
      floor={
        study.views.includes("graph")
          ? ranked[Math.floor(ranked.length / 3)]
          : study.axes
            ? poor
            : undefined
      }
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

function Stats({ study }: { study: Study }) {
  const { best, stop } = study;
  return (
    <div class="stats">
      <Stat
        label="Best fitness"
        note={
          <>
            {best && <IndividualLink id={best.id} />}
            {stop.fitness !== null && ` stops at ${figure(stop.fitness)}`}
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
        note={stop.minutes === null ? "no time limit" : `of ${duration(60 * stop.minutes)}`}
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
  if (study.state === "read_only") {
    return (
      <Empty>
        This study is open read-only. To extend it, run its search again with the same{" "}
        <code>--out</code> and a larger budget.
      </Empty>
    );
  }
  const paused = study.state === "paused";
  return (
    <SettingsForm
      settings={stopSettings}
      values={{ ...study.stop }}
      action="Set stop conditions"
      submit={(stop) => send("PATCH", "study", { stop })}
    >
      <button type="button" onClick={() => void send("PATCH", "study", { paused: !paused })}>
        {paused ? "Resume" : "Pause"}
      </button>
    </SettingsForm>
  );
}

export function StudyPage({ study: whole, query }: { study: Study; query: URLSearchParams }) {
  const role = query.get("role");
  const study = inRole(whole, role);
  const live = useLive<Progress>(`progress?role=${encodeURIComponent(role ?? "")}`, 2000);
  const progress = live.data;
  const byTime = query.get("x") !== "evaluations";
  const { name: problem, ...settings } = study.problem;
  const nothingYet = progress ? (
    <Empty>
      No individual has succeeded yet.{" "}
      {study.state !== "read_only" && <a href="#/cluster">See what the workers are doing.</a>}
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
      <div class="row heading">
        <h1>{study.name}</h1>
        <RoleSwitch study={study} current={role} address={(name) => withQuery({ role: name })} />
      </div>
      {study.notes.length > 0 && <p class="hint">{study.notes.join(" ")}</p>}
      <Stats study={study} />
      <div class="cards">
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
              <span class="hint">Amber is the Pareto front; the poorest lie on the lower edge</span>
            }
          >
            {progress?.front.length ? (
              <Tradeoff progress={progress} axes={study.axes} />
            ) : (
              nothingYet
            )}
          </Card>
        )}
        <Card heading="Pause or extend">
          <Steering study={study} />
        </Card>
        <Card heading="What is searched">
          <Facts
            values={{
              problem,
              ...Object.fromEntries(
                Object.entries(settings).filter(
                  ([name, value]) => value && String(value) && name !== "parameters",
                ),
              ),
              algorithm: study.algorithm.name,
              seed: String(study.seed),
            }}
          />
        </Card>
      </div>
    </>
  );
}
