// What a controller saw, did and earned in one episode of its simulator.
import { useState } from "preact/hooks";
import { figure } from "../../format";
import { Empty } from "../../parts/basics";
import { Chart, colours, type Series } from "../../parts/Chart";
import { Pager } from "../../parts/Pager";
import type { EpisodeView } from "../../types";
import type { IndividualViewProps } from "../../views";
import "./episode.css";

export const heading = "One episode";

const plotsOnPage = 12;

/** Numbered from 0, as the simulator's lists are. */
function named(what: string, columns: number[][], agents: number) {
  const each = columns.length / agents;
  return columns.map((values, i) => {
    const owner = agents > 1 ? `, agent ${Math.floor(i / each)}` : "";
    return { label: `${what}${each > 1 ? ` ${i % each}` : ""}${owner}`, values };
  });
}

export function View({ data: { agents, episode } }: IndividualViewProps<EpisodeView>) {
  const [offset, setOffset] = useState(0);
  if (!episode) {
    return (
      <Empty>
        Only <a href="#/individuals?origin=confirming">the contenders</a> have an episode recorded.
      </Empty>
    );
  }
  const { seed, steps, stride, has_choices: hasChoices } = episode;
  const x = episode.earned.map((_, i) => i * stride);
  const drawn =
    (colour: string, style: Series["style"]) => (plot: ReturnType<typeof named>[0]) => ({
      ...plot,
      colour,
      style,
    });
  const plots: Series[] = [
    ...named(hasChoices ? "Choice" : "Action", episode.actions, agents).map(
      drawn(colours.second, hasChoices ? "dots" : "curve"),
    ),
    { label: "Return so far", values: episode.earned, colour: colours.quiet, style: "curve" },
    ...named("Observation", episode.observations, agents).map(drawn(colours.main, "curve")),
  ];
  return (
    <div>
      <p class="hint">
        The validation seed {seed} gave a return of {figure(episode.return, 4)} in {figure(steps)}{" "}
        steps.{stride > 1 && ` One step in ${figure(stride)} is drawn.`}
      </p>
      <div class="episode">
        {plots.slice(offset, offset + plotsOnPage).map((plot) => (
          <div key={plot.label}>
            <Chart xLabel="Step" xKind="count" x={x} series={[plot]} height={140} />
          </div>
        ))}
      </div>
      {plots.length > plotsOnPage && (
        <Pager offset={offset} limit={plotsOnPage} total={plots.length} go={setOffset} />
      )}
    </div>
  );
}
