// The labels that are most likely wrong, which the producer ranks once the user asks.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { get } from "../api";
import { useLoaded } from "../live";
import type { LabelCheck } from "../types";
import { Card, Empty, Missing } from "./basics";

export type Suspect = NonNullable<LabelCheck["suspects"]>[number];

export function SuspectLabels(props: {
  individual: number;
  show: (suspects: Suspect[]) => ComponentChildren;
}) {
  // Each request checks some more frames. There is none while this is null.
  const [checked, setChecked] = useState<number | null>(null);
  const loaded = useLoaded(checked === null ? null : String(checked), () =>
    get<LabelCheck>(`individuals/${props.individual}/suspect-labels`),
  );
  const check = loaded.data;
  useEffect(() => {
    if (check && !check.suspects) setChecked(check.checked);
  }, [check]);
  const start = (
    <button
      onClick={() => {
        setChecked(0);
      }}
    >
      Check the labels
    </button>
  );
  return (
    <Card heading="Labels that may be wrong" tools={checked === null && start} wide>
      <p class="hint">
        The model runs on the training and validation frames. Where it is surest that a label is
        wrong comes first.
      </p>
      {checked !== null && !check && <Missing live={loaded} />}
      {check && !check.suspects && (
        <progress value={check.checked} max={check.total} aria-label="Frames checked" />
      )}
      {check?.suspects?.length === 0 && <Empty>It doubts no label.</Empty>}
      {check?.suspects && props.show(check.suspects)}
    </Card>
  );
}
