import type { Send } from "../change";
import { figure } from "../format";
import { useLive } from "../live";
import { Card, Empty, Missing } from "../parts/basics";
import { ChangeButton } from "../parts/ChangeButton";
import { Chart, colours } from "../parts/Chart";
import { SettingsForm } from "../parts/SettingsForm";
import {
  hasEnded,
  type Population,
  type PopulationWithHistory,
  type Declarations,
  type Setting,
  type Study,
} from "../types";
import { populationsViews } from "../views";

interface Shared {
  study: Study;
  settings: Setting[];
}

function NewPopulation({ study, settings }: Shared) {
  const values = Object.fromEntries(
    settings.map(({ name, ...setting }) => [
      name,
      name === "name" ? "" : (study.algorithm[name] ?? setting.default),
    ]),
  );
  const add = async (send: Send, changes: object) => {
    const added = JSON.parse(await send("POST", "populations", changes)) as Population;
    location.hash = `#/populations/${added.id}`;
  };
  return (
    <Card heading="New population">
      <SettingsForm
        settings={settings}
        values={values}
        disabled={hasEnded(study)}
        action="Add"
        submit={add}
      />
    </Card>
  );
}

function History({ history }: Pick<PopulationWithHistory, "history">) {
  const of = (key: keyof (typeof history)[number]) => history.map((sample) => sample[key]);
  return (
    <>
      <Card heading="Fitness">
        <Chart
          xLabel="Time"
          x={of("seconds")}
          xKind="time"
          pinsOutliers
          series={[
            { label: "Maximum", values: of("maximum"), colour: colours.main, style: "steps" },
            { label: "Median", values: of("median"), colour: colours.second, style: "steps" },
            { label: "Minimum", values: of("minimum"), colour: colours.quiet, style: "steps" },
          ]}
        />
      </Card>
      <Card heading="Size">
        <Chart
          xLabel="Time"
          x={of("seconds")}
          xKind="time"
          whole
          series={[{ label: "Members", values: of("size"), colour: colours.main, style: "area" }]}
        />
      </Card>
    </>
  );
}

function OnePopulation({ id, study, settings }: Shared & { id: string }) {
  const live = useLive<PopulationWithHistory>(`populations/${id}`);
  const population = live.data;
  if (!population) return <Missing live={live} />;
  const remove = async (send: Send) => {
    if (!confirm(`Remove ${population.settings.name}? Its individuals stay in the study.`)) return;
    await send("DELETE", `populations/${id}`);
    location.replace("#/populations");
  };
  return (
    <div class="cards">
      {population.history.length > 0 && <History history={population.history} />}
      <Card
        heading="Members"
        tools={
          population.has_individuals && (
            <a href={`#/individuals?population=${id}`}>All its individuals</a>
          )
        }
      >
        {population.members.length === 0 && (
          <Empty>Its first individuals have yet to be evaluated.</Empty>
        )}
        <div class="members">
          {population.members.map((member, i) => (
            <a key={i} class="relative" href={`#/individuals/${member.id}`}>
              <strong>#{member.id}</strong> {figure(member.fitness, 4)}
            </a>
          ))}
        </div>
      </Card>
      {settings.length > 0 && (
        <Card heading="Settings">
          <SettingsForm
            settings={settings}
            values={population.settings}
            action="Save"
            disabled={hasEnded(study)}
            submit={(send, changes) => send("PATCH", `populations/${id}`, changes)}
          >
            <ChangeButton look="danger" change={remove}>
              Remove
            </ChangeButton>
          </SettingsForm>
        </Card>
      )}
    </div>
  );
}

export function PopulationsPage({ study, id }: { study: Study; id?: string }) {
  const live = useLive<{ populations: Population[] }>("populations");
  const settings = useLive<Declarations>("schema", 60_000).data?.population;
  if (!live.data || !settings) return <Missing live={live} />;
  const { populations } = live.data;
  const View = populationsViews.get(study.display.populations_view ?? "")?.View;
  const chosen = id ?? populations[0]?.id.toString();
  if (settings.length === 0 && populations.length === 0) {
    return (
      <>
        <h1>Populations</h1>
        <Empty>The algorithm {study.algorithm.name} has no populations.</Empty>
      </>
    );
  }
  return (
    <>
      <h1>Populations</h1>
      {View && <View populations={populations} />}
      <nav class="row tabs" aria-label="Populations">
        {populations.map((population) => (
          <a
            key={population.id}
            class="card"
            href={`#/populations/${population.id}`}
            aria-current={String(population.id) === chosen}
          >
            <strong>{population.settings.name}</strong>
            <span class="hint">
              {population.members.length} {population.members.length === 1 ? "member" : "members"},
              best {figure(population.members[0]?.fitness, 4)}
            </span>
          </a>
        ))}
        {!hasEnded(study) && settings.length > 0 && (
          <a class="card add" href="#/populations/new" aria-current={chosen === "new"}>
            Add a population
          </a>
        )}
      </nav>
      {chosen === undefined && (
        <Empty>With no population, the search has nothing to evaluate.</Empty>
      )}
      {chosen === "new" && <NewPopulation study={study} settings={settings} />}
      {chosen !== undefined && chosen !== "new" && (
        <OnePopulation key={chosen} id={chosen} study={study} settings={settings} />
      )}
    </>
  );
}
