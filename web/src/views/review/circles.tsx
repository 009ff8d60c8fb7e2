// A positioner's circles beside the labelled ones.
import { Card } from "../../parts/basics";
import { type Examples, Patch, Pictures } from "../../parts/Pictures";
import type { ReviewProps } from "../../views";

type Circle = [x: number, y: number, r: number];
interface Review {
  width: number;
  height: number;
  worst: Examples<{ truth: Circle; guess: Circle; error: number }>;
  best: Review["worst"];
}

function Circles({ review, picture, name }: ReviewProps<Review> & { name: "worst" | "best" }) {
  return (
    <Pictures
      name={name}
      examples={review[name].patches}
      caption={({ error }) => error.toFixed(2)}
      draw={({ index, file, truth, guess }) => (
        <Patch src={picture(index)} file={file}>
          <svg viewBox={`0 0 ${review.width} ${review.height}`} stroke-width="0.6" aria-hidden>
            <circle cx={truth[0]} cy={truth[1]} r={truth[2]} stroke="#3ddc84" />
            <circle cx={guess[0]} cy={guess[1]} r={Math.max(0, guess[2])} stroke="#ffb13b" />
          </svg>
        </Patch>
      )}
    />
  );
}

export function View(props: ReviewProps<Review>) {
  const legend = <span class="hint">Green is the label, amber the model; errors in pixels</span>;
  return (
    <div class="cards">
      <Card heading="Furthest off" tools={legend}>
        <Circles {...props} name="worst" />
      </Card>
      <Card heading="Closest" tools={legend}>
        <Circles {...props} name="best" />
      </Card>
    </div>
  );
}
