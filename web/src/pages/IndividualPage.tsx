import { useLive } from "../api";
import { anyValue, duration, figure, title } from "../format";
import { Card, Facts, IndividualLink, Missing, Table } from "../parts/basics";
import { Chart, colours } from "../parts/Chart";
import { Family } from "../parts/Family";
import { Forecast } from "../parts/Forecast";
import { Graph } from "../parts/Graph";
import { Network } from "../parts/Network";
import { Replay } from "../parts/Replay";
import { inRole } from "../parts/roles";
import type { Individual, Study } from "../types";

const origins: Record<string, string> = {
  random: "Drawn at random",
  clone: "A mutated clone of",
  crossover: "A mutated crossover of",
  migration: "A migrant: a copy of",
  longer: "A longer training of",
  import: "Taken from DiTEF",
  assembled: "Assembled from neurons",
  lesion: "One neuron fewer than",
  sample: "Drawn by the strategy",
  within_island: "A crossover of",
  across_islands: "A crossover between islands, of",
  repopulation: "Bred for an emptied island from",
};

function Story({ individual }: { individual: Individual }) {
  return (
    <p class="story">
      {origins[individual.origin] ?? title(individual.origin)}
      {individual.origin === "sample" && individual.parents.length > 0 && " near"}
      {individual.parents.map((id, i) => (
        <span key={id}>
          {i > 0 && " and"} <IndividualLink id={id} />
        </span>
      ))}
      {individual.population_name !== null && `, in ${individual.population_name}`}. It was
      evaluation {figure(individual.evaluation)}, at {duration(individual.seconds)}.
    </p>
  );
}

function Changes({
  changes: { parent, total, genes },
}: {
  changes: Individual["changes"][number];
}) {
  return (
    <Card
      heading={`What changed from #${parent}`}
      tools={
        total > genes.length && (
          <span class="hint">
            {genes.length} of {total}
          </span>
        )
      }
    >
      {total === 0 ? (
        <p class="hint">The genome is the same.</p>
      ) : (
        <Table
          label={`Changes from ${parent}`}
          head={
            <>
              <th>Gene</th>
              <th>Parent</th>
              <th>This one</th>
            </>
          }
        >
          {genes.map((change) => (
            <tr key={change.gene} class="change">
              <td>
                <code>{change.gene || "genome"}</code>
              </td>
              <td>{"from" in change ? anyValue(change.from) : <span class="badge">added</span>}</td>
              <td>{"to" in change ? anyValue(change.to) : <span class="badge">removed</span>}</td>
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}

function Curves({
  curves,
  quality,
}: {
  curves: NonNullable<Individual["curves"]>;
  quality: string;
}) {
  const epochs = curves.loss.map((_, i) => i + 1);
  return (
    <>
      <Card heading="Training loss">
        <Chart
          xLabel="Epoch"
          x={epochs}
          series={[{ label: "Loss", values: curves.loss, colour: colours.second }]}
        />
      </Card>
      <Card heading={`Validation ${quality}`}>
        <Chart
          xLabel="Epoch"
          x={epochs}
          series={[{ label: title(quality), values: curves.quality, colour: colours.main }]}
        />
      </Card>
    </>
  );
}

export function IndividualPage({ study: whole, id }: { study: Study; id: string }) {
  const live = useLive<Individual>(`individuals/${id}`, 5000);
  const individual = live.data;
  if (!individual) return <Missing live={live} />;
  const study = inRole(whole, individual.role);
  const shows = (view: Study["views"][number]) =>
    individual.error === null && study.views.includes(view);
  const genome = JSON.stringify(individual.genome, null, Array.isArray(individual.genome) ? 0 : 2);
  return (
    <>
      <div class="row heading">
        <h1>
          Individual #{individual.id}{" "}
          {study.best?.id === individual.id && <span class="badge">best</span>}
        </h1>
        {individual.kept && shows("mistakes") && (
          <a
            class="button"
            href={`#/mistakes/${id}${individual.role === null ? "" : `?role=${individual.role}`}`}
          >
            What it gets wrong
          </a>
        )}
        {individual.kept && (
          <>
            {shows("keras") && (
              <a class="button" href={`v1/individuals/${id}/model?format=h5`} download>
                Download for Keras
              </a>
            )}
            <a class="button primary" href={`v1/individuals/${id}/model`} download>
              Download model
            </a>
          </>
        )}
        {!individual.kept && study.axes && individual.curves && (
          <span class="hint">Only the models of the fittest and of the Pareto front are kept.</span>
        )}
      </div>
      <Story individual={individual} />
      <div class="cards">
        {individual.error === null ? (
          <Card heading="Metrics" wide>
            <Facts values={{ fitness: individual.fitness, ...individual.metrics }} />
          </Card>
        ) : (
          <Card heading="Why it failed" wide>
            <pre class="error">{individual.error}</pre>
          </Card>
        )}
        {shows("graph") && (
          <Card heading="Graph" wide>
            <Graph id={individual.id} />
          </Card>
        )}
        {shows("forecast") && (
          <Card heading="Forecast against truth" wide>
            <Forecast id={individual.id} />
          </Card>
        )}
        {shows("replay") && (
          <Card heading="Replay" wide>
            <Replay id={individual.id} />
          </Card>
        )}
        {individual.test && (
          <Card heading="On what the search never saw" wide>
            <Facts values={individual.test} />
            {study.notes.length > 0 && <p class="hint">{study.notes.join(" ")}</p>}
          </Card>
        )}
        {individual.layers.length > 0 && (
          <Card heading="Network" wide>
            <Network layers={individual.layers} />
          </Card>
        )}
        {individual.curves && (
          <Curves curves={individual.curves} quality={study.axes?.quality ?? "error"} />
        )}
        <Card heading="Family" wide>
          <Family individual={individual} />
        </Card>
        {individual.changes.map((changes) => (
          <Changes key={changes.parent} changes={changes} />
        ))}
        <details class="card wide" open={individual.layers.length === 0 && genome.length < 1000}>
          <summary>Genome</summary>
          {individual.genome === null ? (
            <p class="hint">A genome this large is stored only if it was the best so far.</p>
          ) : (
            <pre>{genome}</pre>
          )}
        </details>
      </div>
    </>
  );
}
