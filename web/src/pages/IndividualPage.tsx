import { studyName } from "../api";
import { anyValue, duration, figure, title } from "../format";
import { TryModel } from "../lab/TryModel";
import { useLive } from "../live";
import { Card, Facts, IndividualLink, Missing, Table } from "../parts/basics";
import { Chart, colours } from "../parts/Chart";
import { Downloads } from "../parts/Downloads";
import { Family } from "../parts/Family";
import { Network } from "../parts/Network";
import { ProblemView } from "../parts/ProblemView";
import type { Individual, Study } from "../types";
import { plainWords } from "../wording";

function Story({ study, individual }: { study: Study; individual: Individual }) {
  const origin = study.display.origins.find(({ name }) => name === individual.origin);
  return (
    <p class="story">
      {origin?.story ?? title(individual.origin)}
      {individual.parents.length > 0 && ` ${origin?.to_parents ?? "from"}`}
      {individual.parents.map((id, i) => (
        <span key={id}>
          {i > 0 && " and"} <IndividualLink id={id} />
        </span>
      ))}
      {individual.population_name !== null && `, in ${individual.population_name}`}. It was
      evaluation {figure(individual.evaluation)}, at {duration(individual.seconds)}
      {individual.fitness !== null && (
        <>
          , and its fitness is <strong>{figure(individual.fitness)}</strong>
        </>
      )}
      .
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
  const x = curves.samples ?? curves.loss.map((_, i) => i + 1);
  const xLabel = curves.samples ? "Samples" : "Epoch";
  return (
    <>
      <Card heading="Training loss">
        <Chart
          xLabel={xLabel}
          x={x}
          xKind="count"
          pinsOutliers
          series={[{ label: "Loss", values: curves.loss, colour: colours.second }]}
        />
      </Card>
      <Card heading={`Validation ${quality}`}>
        <Chart
          xLabel={xLabel}
          x={x}
          xKind="count"
          series={[{ label: title(quality), values: curves.quality, colour: colours.main }]}
        />
      </Card>
    </>
  );
}

export function IndividualPage({ study, id }: { study: Study; id: string }) {
  const live = useLive<Individual>(`individuals/${id}`, 5000);
  const individual = live.data;
  if (!individual) return <Missing live={live} />;
  const succeeded = individual.error === null;
  // In a simulator, only contenders meet the validation seeds.
  const hadTrainingSeeds = study.steps !== null && individual.origin !== "confirming";
  const split = hadTrainingSeeds ? "training" : study.display.fitness_split;
  const genome = JSON.stringify(individual.genome, null, Array.isArray(individual.genome) ? 0 : 2);
  return (
    <>
      <div class="row heading">
        <h1>
          Individual #{individual.id} {individual.is_best && <span class="badge">best</span>}
        </h1>
        {individual.kept && study.display.pages.includes("mistakes") && (
          <a class="button" href={`#/mistakes/${id}`}>
            What it gets wrong
          </a>
        )}
        {succeeded && <Downloads key={individual.kept} id={individual.id} />}
        {!individual.kept && individual.axes && individual.curves && (
          <span class="hint">Only the models of the fittest and of the Pareto front are kept.</span>
        )}
      </div>
      <Story study={study} individual={individual} />
      <div class="cards">
        {succeeded ? (
          Object.keys(individual.metrics).length > 0 && (
            <Card heading={split ? `Metrics on the ${split} split` : "Metrics"} wide>
              <Facts values={individual.metrics} />
            </Card>
          )
        ) : (
          <Card
            heading={individual.is_struck ? "It counts for nothing" : "Why it failed"}
            wide
            tools={individual.worker && <span class="hint">on {individual.worker}</span>}
          >
            <pre class={individual.is_struck ? undefined : "error"}>{individual.error}</pre>
          </Card>
        )}
        {succeeded &&
          study.display.individual_views.map((name) => (
            <ProblemView key={name} id={individual.id} name={name} />
          ))}
        {studyName !== null && individual.kept && study.display.takes_pictures && (
          <Card heading="Try it" wide>
            <TryModel id={individual.id} />
          </Card>
        )}
        {individual.test && (
          <Card heading="Metrics on the test split, which the search never saw" wide>
            <Facts values={individual.test} />
            {individual.shortfall && <p>{individual.shortfall}</p>}
            {study.notes.length > 0 && <p class="hint">{plainWords(study.notes.join(" "))}</p>}
          </Card>
        )}
        {individual.layers.length > 0 && (
          <Card heading="Network" wide>
            <Network layers={individual.layers} />
          </Card>
        )}
        {individual.curves && (
          <Curves curves={individual.curves} quality={individual.axes?.quality ?? "error"} />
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
