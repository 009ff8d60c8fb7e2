// What a ball classifier misses and falsely finds, and its precision against recall.
import { figure } from "../../format";
import { Card, Empty } from "../../parts/basics";
import { Chart, colours } from "../../parts/Chart";
import { Count, type Examples, Patch, Pictures } from "../../parts/Pictures";
import type { ReviewProps } from "../../views";

interface Review {
  threshold: number;
  curve: Record<"recall" | "precision" | "threshold", number>[];
  missed: Examples<{ score: number }>;
  false_finds: Examples<{ score: number }>;
}

export function View({ review, picture }: ReviewProps<Review>) {
  const scored = (heading: string, name: "missed" | "false_finds", none: string) => (
    <Card heading={heading} tools={<Count of={review[name].patches} />}>
      {review[name].patches.length === 0 && <Empty>{none}</Empty>}
      <Pictures
        name={name}
        examples={review[name].patches}
        draw={({ index, file }) => <Patch src={picture(index)} file={file} />}
        caption={({ score }) => score.toFixed(3)}
      />
    </Card>
  );
  return (
    <div class="cards">
      {scored("Balls that it misses", "missed", "It finds every ball.")}
      {scored("What it takes for a ball", "false_finds", "It finds no false ball.")}
      <Card
        heading="Precision against recall"
        wide
        tools={
          <span class="hint">
            The patches above are at a threshold of {figure(review.threshold, 3)}
          </span>
        }
      >
        <Chart
          xLabel="Recall"
          x={review.curve.map((point) => point.recall)}
          series={[
            {
              label: "Precision",
              values: review.curve.map((point) => point.precision),
              colour: colours.main,
              style: "steps",
            },
          ]}
        />
      </Card>
    </div>
  );
}
