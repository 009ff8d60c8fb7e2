// Plays what a controller does: the cart with its poles, or the chase.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useLive } from "../api";
import type { Cell, ChaseReplay, PolesReplay } from "../types";
import { Missing } from "./basics";

function Player(props: {
  frames: number;
  perSecond: number;
  caption: (frame: number) => string;
  draw: (frame: number) => ComponentChildren;
}) {
  const last = props.frames - 1;
  const [frame, setFrame] = useState(0);
  const [playing, setPlaying] = useState(false);
  useEffect(() => {
    if (!playing) return;
    const [from, start] = [frame === last ? 0 : frame, performance.now()];
    let request = requestAnimationFrame(function advance() {
      const due = from + Math.floor(((performance.now() - start) / 1000) * props.perSecond);
      setFrame(Math.min(due, last));
      if (due >= last) setPlaying(false);
      else request = requestAnimationFrame(advance);
    });
    return () => {
      cancelAnimationFrame(request);
    };
  }, [playing]);
  return (
    <div class="replay">
      {props.draw(frame)}
      <div class="row">
        <button
          class="primary"
          onClick={() => {
            setPlaying(!playing);
          }}
        >
          {playing ? "Pause" : "Play"}
        </button>
        <input
          type="range"
          aria-label="Step"
          max={last}
          value={frame}
          onInput={(event) => {
            setPlaying(false);
            setFrame(event.currentTarget.valueAsNumber);
          }}
        />
      </div>
      <p class="hint">{props.caption(frame)}</p>
    </div>
  );
}

/** In metres, with the hinge at height 0. */
function Poles({ replay }: { replay: PolesReplay }) {
  const { frames, lengths, track_end: end, step_seconds: step } = replay;
  const draw = (frame: number) => {
    const [x = 0, , long = 0, , short = 0, , force = 0] = frames[frame] ?? [];
    return (
      <svg viewBox={`${-end - 0.7} -1.15 ${2 * end + 1.4} 1.55`} role="img" aria-label="The cart">
        <path class="ground" d={`M${-end - 0.25} 0.05 V0.2 H${end + 0.25} V0.05`} />
        <g transform={`translate(${x} 0)`}>
          <rect class="cart" x="-0.25" width="0.5" height="0.17" rx="0.03" />
          {[long, short].map((angle, i) => (
            <line
              key={i}
              class={i === 0 ? "pole" : "pole short"}
              y2={-(lengths[i] ?? 0)}
              transform={`translate(${i === 0 ? -0.1 : 0.1} 0) rotate(${(angle * 180) / Math.PI})`}
            />
          ))}
          <line class="pole short" y1="0.3" y2="0.3" x2={force / 15} />
        </g>
      </svg>
    );
  };
  const ending = replay.fell ? "until it fails" : "of a longer run";
  return (
    <Player
      frames={frames.length}
      perSecond={1 / step}
      draw={draw}
      caption={(frame) =>
        `${(frame * step).toFixed(2)} s of ${((frames.length - 1) * step).toFixed(2)} s ${ending}. ` +
        `The bar below the cart is the force, ${(frames[frame]?.[6] ?? 0).toFixed(1)} N.`
      }
    />
  );
}

/** The pen lifts where a way goes over the edge. */
function trail(cells: Cell[]): string {
  return cells
    .map(([x, y], i) => {
      const [lastX, lastY] = cells[i - 1] ?? [Infinity, 0];
      return `${Math.hypot(x - lastX, y - lastY) > 2 ? "M" : "L"}${x} ${-y}`;
    })
    .join("");
}

function Chase({ replay: { side, trials } }: { replay: ChaseReplay }) {
  const [chosen, choose] = useState(0);
  const { frames = [], caught = false } = trials[chosen] ?? {};
  const draw = (frame: number) => (
    <svg viewBox={`-2 ${-side - 1} ${side + 3} ${side + 3}`} role="img" aria-label="The chase">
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
      <div class="row" role="group" aria-label="Trial">
        {trials.map((trial, i) => (
          <button
            key={i}
            aria-pressed={i === chosen}
            aria-label={`Trial ${i + 1}, ${trial.caught ? "caught" : "escaped"}`}
            onClick={() => {
              choose(i);
            }}
          >
            {i + 1} {trial.caught ? "✓" : "✗"}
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

export function Replay({ id }: { id: number }) {
  const live = useLive<PolesReplay | ChaseReplay>(`individuals/${id}/replay`, 60_000);
  const replay = live.data;
  if (!replay) return <Missing live={live} />;
  return replay.kind === "poles" ? <Poles replay={replay} /> : <Chase replay={replay} />;
}
