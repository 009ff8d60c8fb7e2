// For a person who runs each trial, with a phone in the other hand.
import { useState } from "preact/hooks";
import { useChange, useLive } from "../api";
import { anyValue } from "../format";
import { Card, Missing } from "../parts/basics";
import { ChangeButton, Failure } from "../parts/ChangeButton";
import { Recommended, Values } from "../parts/Recommended";
import type { Study, Trial, Trials } from "../types";

/** `POST` tells an open trial, and `PUT` corrects one. */
function Entry(props: {
  trial: Trial;
  metrics: string[];
  method: "POST" | "PUT";
  done?: () => void;
}) {
  const { trial, metrics, method } = props;
  const [texts, setTexts] = useState<Record<string, string>>({});
  const { run, busy, failure } = useChange();
  const enter = (how: string, body?: unknown) =>
    void run(async (send) => {
      await send(how, `trials/${trial.id}`, body);
      props.done?.();
    });
  return (
    <form
      class="entry"
      onSubmit={(event) => {
        event.preventDefault();
        // The server reads the numbers, by the same rule as in a file of trials.
        enter(method, {
          result: Object.fromEntries(metrics.map((name) => [name, texts[name] ?? ""])),
        });
      }}
    >
      {metrics.map((name) => (
        <label class="field" key={name}>
          {name}
          <input
            autocomplete="off"
            required
            value={texts[name] ?? ""}
            onInput={(event) => {
              setTexts({ ...texts, [name]: event.currentTarget.value });
            }}
          />
        </label>
      ))}
      <div class="row">
        <button class="primary" aria-busy={busy}>
          Save
        </button>
        <button
          type="button"
          onClick={() => {
            enter(method, { failed: true });
          }}
        >
          It failed
        </button>
        <button
          type="button"
          class="danger"
          onClick={() => {
            enter("DELETE");
          }}
        >
          Strike out
        </button>
      </div>
      <Failure message={failure?.message} />
    </form>
  );
}

function Told({ trial, metrics }: { trial: Trial; metrics: string[] }) {
  const [isOpen, setOpen] = useState(false);
  const words = { succeeded: anyValue(trial.metrics), failed: "failed", struck: "struck out" };
  return (
    <li>
      <div class="row heading">
        <span>
          Trial {trial.id}: <strong>{words[trial.state ?? "failed"]}</strong>
        </span>
        <button
          class="small"
          aria-expanded={isOpen}
          aria-label={`Correct trial ${trial.id}`}
          onClick={() => {
            setOpen(!isOpen);
          }}
        >
          Correct
        </button>
      </div>
      {isOpen && (
        <>
          <Values of={trial.parameters} />
          <Entry
            trial={trial}
            metrics={metrics}
            method="PUT"
            done={() => {
              setOpen(false);
            }}
          />
        </>
      )}
    </li>
  );
}

export function TrialsPage({ study }: { study: Study }) {
  const live = useLive<Trials>("trials", 2000);
  if (!live.data) return <Missing live={live} />;
  const { open, told, metrics } = live.data;
  const budget = study.stop.evaluations;
  return (
    <>
      <div class="row heading">
        <h1>Trials</h1>
        <span class="hint">
          {study.evaluations}
          {budget !== null && ` of ${budget}`} done
        </span>
        <ChangeButton change={(send) => send("POST", "trials", {})}>Next trial</ChangeButton>
      </div>
      <div class="cards">
        {open.map((trial) => (
          <Card key={trial.id} heading={`Trial ${trial.id}`} wide>
            <Values of={trial.parameters} />
            <Entry trial={trial} metrics={metrics} method="POST" />
          </Card>
        ))}
        <Recommended />
        {told.length > 0 && (
          <Card heading="Told so far" wide>
            <ul class="plain">
              {told.map((trial) => (
                <Told key={trial.id} trial={trial} metrics={metrics} />
              ))}
            </ul>
          </Card>
        )}
      </div>
    </>
  );
}
