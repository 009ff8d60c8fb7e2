// What people come for: the best model, how well it does, what it takes, and its files.
import { useId, useRef, useState } from "preact/hooks";
import { get, studyName, urlOf } from "../api";
import { anyValue, byteSize, figure, title } from "../format";
import { TryModel } from "../lab/TryModel";
import { useLive, useLoaded } from "../live";
import {
  Card,
  Facts,
  IndividualLink,
  Missing,
  NumberCells,
  NumberHeads,
  Table,
} from "../parts/basics";
import { DownloadLinks, filesOf } from "../parts/Downloads";
import { hasEnded, type Individual, type ModelFiles, type Report, type Study } from "../types";
import { reviewViews } from "../views";

interface Model {
  individual: Individual;
  files: ModelFiles;
  review?: { kind: string };
}

/** All at once, so that no part of the card is of another model than the rest. */
async function loadModel(id: number, hasReview: boolean): Promise<Model> {
  const [individual, files] = await Promise.all([
    get<Individual>(`individuals/${id}`),
    filesOf(id),
  ]);
  if (!hasReview || !individual.kept) return { individual, files };
  // A user's evaluator may send a model without the outputs that a review needs.
  const review = await get<{ kind: string }>(`individuals/${id}/review?limit=6`).catch(
    () => undefined,
  );
  return { individual, files, review };
}

/** Metrics that say what a model or its training takes, and not how good it is. */
const costs = [
  "macs",
  "weights",
  "ram_bytes",
  "flash_bytes",
  "latency_ms",
  "samples",
  "samples_per_second",
  "inherited",
  "taught_frames",
];

function Needs({ individual: { metrics }, files: { memory } }: Model) {
  const values: Record<string, string> = {};
  if (typeof metrics.macs === "number") values["cost in MACs"] = figure(metrics.macs);
  if (typeof metrics.latency_ms === "number") values.time = `${figure(metrics.latency_ms, 3)} ms`;
  if (memory) {
    values["weights in C"] = byteSize(memory.weight_bytes);
    values["scratch in C"] = byteSize(memory.scratch_bytes);
    if (memory.stack_bytes > 0) values["stack in C"] = byteSize(memory.stack_bytes);
  }
  return <Facts values={values} />;
}

function Figures({ study, individual }: { study: Study; individual: Individual }) {
  const isOver = hasEnded(study) && !study.runs_elsewhere;
  const report = useLive<Report>(isOver ? "report?page=1" : null, 500, {
    always: true,
    isFinal: ({ text }) => text !== null,
  });
  const tested = isOver ? report.data?.tested.find(({ id }) => id === individual.id) : undefined;
  const split = title(study.display.fitness_split ?? "search");
  const columns = [individual.metrics, ...(tested ? [tested.metrics] : [])];
  const names = [...new Set(columns.flatMap(Object.keys))].filter((name) => !costs.includes(name));
  const whyNoTest = () => {
    if (!isOver) return "The test figures follow once the study has ended.";
    if (report.refusal) return `There are no test figures: ${report.refusal}.`;
    return report.data?.text ? "It has no test figures." : "It is being scored on the test split…";
  };
  const head = (
    <>
      <th>Figure</th>
      <NumberHeads names={tested ? [split, "Test"] : [split]} />
    </>
  );
  return (
    <div>
      <div class="entries">
        <Table label="Figures" head={head}>
          {names.map((name) => (
            <tr key={name}>
              <td class="name">{title(name)}</td>
              <NumberCells texts={columns.map((metrics) => anyValue(metrics[name] ?? "–", 3))} />
            </tr>
          ))}
        </Table>
      </div>
      <p class="hint below">
        {tested ? `The search never saw the test split. ${tested.shortfall}` : whyNoTest()}
        {study.steps !== null && " Low and high are a 95% interval of the mean return."}
      </p>
    </div>
  );
}

function NamedDownloads({ model, usualStem }: { model: Model; usualStem: string }) {
  const [stem, setStem] = useState(usualStem);
  const id = useId();
  if (model.files.downloads.length === 0) return null;
  const isValid = /^[\w-]{1,60}$/.test(stem);
  return (
    <div class="row">
      {isValid && <DownloadLinks id={model.individual.id} files={model.files} stem={stem} />}
      <span>
        <label class="hint" for={id}>
          File name
        </label>{" "}
        <input
          id={id}
          value={stem}
          size={8}
          aria-invalid={!isValid}
          onInput={(event) => {
            setStem(event.currentTarget.value);
          }}
        />
      </span>
      {!isValid && (
        <span class="error" role="alert">
          It takes 1 to 60 letters from A to Z, digits, dashes and underscores.
        </span>
      )}
    </div>
  );
}

const restMs = 5000;

/** A quick search has a new best at every look. Loading each would slow it, and none could be read. */
function useRestingId(study: Study, best: number): number {
  const held = useRef({ id: best, since: performance.now() });
  const mayMove = study.phase !== "running" || performance.now() > held.current.since + restMs;
  if (held.current.id !== best && mayMove) held.current = { id: best, since: performance.now() };
  return held.current.id;
}

export function BestModel({ study, best }: { study: Study; best: number }) {
  const id = useRestingId(study, best);
  const { pages, takes_pictures } = study.display;
  const loaded = useLoaded(String(id), () => loadModel(id, pages.includes("mistakes")));
  const model = loaded.data;
  if (!model) {
    return (
      <Card heading="The best model" wide>
        <Missing live={loaded} />
      </Card>
    );
  }
  const { individual, review } = model;
  const view = reviewViews.get(review?.kind ?? "");
  const shown = {
    review,
    picture: (index: number) => urlOf(`examples/${index}?individual=${individual.id}`),
  };
  const tools = (
    <span>
      <IndividualLink id={individual.id} />
      {review && (
        <>
          {" · "}
          <a href={`#/mistakes/${individual.id}`}>What it gets wrong</a>
        </>
      )}
    </span>
  );
  return (
    <Card heading="The best model" tools={tools} wide>
      {view?.Sample && <view.Sample {...shown} />}
      <div class="halves">
        <div class="stack">
          {view?.Classes && (
            <div class="entries">
              <view.Classes {...shown} />
            </div>
          )}
          <Needs {...model} />
          <NamedDownloads model={model} usualStem={takes_pictures ? "ball" : "model"} />
        </div>
        <Figures study={study} individual={individual} />
      </div>
      {studyName !== null && takes_pictures && individual.kept && <TryModel id={individual.id} />}
    </Card>
  );
}
