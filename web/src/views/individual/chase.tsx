// Predators after their prey, episode by episode.
import { useState } from "preact/hooks";
import { Player } from "../../parts/Player";
import type { IndividualViewProps } from "../../views";
import "./chase.css";

type Cell = [number, number];
interface ChaseReplay {
  side: number;
  trials: { caught: boolean; frames: Cell[][] }[];
}

export const heading = "Replay";

/** The pen lifts where a way goes over the edge. */
function trail(cells: Cell[]): string {
  return cells
    .map(([x, y], i) => {
      const [lastX, lastY] = cells[i - 1] ?? [Infinity, 0];
      return `${Math.hypot(x - lastX, y - lastY) > 2 ? "M" : "L"}${x} ${-y}`;
    })
    .join("");
}

export function View({ data: { side, trials } }: IndividualViewProps<ChaseReplay>) {
  const [chosen, choose] = useState(0);
  const { frames = [], caught = false } = trials[chosen] ?? {};
  const draw = (frame: number) => (
    <svg
      class="chase"
      viewBox={`-2 ${-side - 1} ${side + 3} ${side + 3}`}
      role="img"
      aria-label="The chase"
    >
      <rect class="field" x="-0.5" y={0.5 - side} width={side} height={side} />
      {frames[frame]?.map(([x, y], i) => (
        <g key={i} class={i === 0 ? "prey" : "predator"}>
          <path d={trail(frames.slice(0, frame + 1).map((cells) => cells[i] ?? [x, y]))} />
          <circle cx={x} cy={-y} r={i === 0 ? 1.7 : 1.2} />
        </g>
      ))}
    </svg>
  );
  return (
    <>
      <div class="row" role="group" aria-label="Episode">
        {trials.map((episode, i) => (
          <button
            key={i}
            aria-pressed={i === chosen}
            aria-label={`Episode ${i + 1}, ${episode.caught ? "caught" : "escaped"}`}
            onClick={() => {
              choose(i);
            }}
          >
            {i + 1} {episode.caught ? "✓" : "✗"}
          </button>
        ))}
      </div>
      <Player
        key={chosen}
        frames={frames.length}
        perSecond={15}
        draw={draw}
        caption={(frame) =>
          `Move ${frame} of ${frames.length - 1}. The prey, in amber, ${caught ? "is caught" : "escapes"}.`
        }
      />
    </>
  );
}
