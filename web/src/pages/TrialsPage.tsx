// For a person who runs each trial, with a phone in the other hand.
import { useId, useState } from "preact/hooks";
import { withQuery } from "../address";
import { useChange } from "../change";
import { exactValues } from "../format";
import { useLive } from "../live";
import { Card, Missing } from "../parts/basics";
import { ChangeButton, Failure, OnceButton } from "../parts/ChangeButton";
import { Pager } from "../parts/Pager";
import { Recommended, Values } from "../parts/Recommended";
import { hasEnded, type Study, type Trial, type Trials } from "../types";

function ResultField(props: { name: string; text: string; edit: (text: string) => void }) {
  const { name, text, edit } = props;
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{name}</label>
      <div class="result">
        <input
          id={id}
          inputMode="decimal"
          autocomplete="off"
          required
          value={text}
          onInput={(event) => {
            edit(event.currentTarget.value);
          }}
        />
        <button
          type="button"
          title="Change the sign, as some number pads have no minus"
          onClick={() => {
            edit(text.startsWith("-") ? text.slice(1) : `-${text}`);
          }}
        >
          ±
        </button>
      </div>
    </div>
  );
}

/** `POST` tells an open trial, and `PUT` corrects one. */
function Entry(props: {
  trial: Trial;
  metrics: string[];
  method: "POST" | "PUT";
  done?: () => void;
}) {
  const { trial, metrics, method } = props;
  const [texts, setTexts] = useState<Record<string, string>>({});
  const { run, busy, failure, dismiss } = useChange();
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
        <ResultField
          key={name}
          name={name}
          text={texts[name] ?? ""}
          edit={(text) => {
            setTexts({ ...texts, [name]: text });
            dismiss();
          }}
        />
      ))}
      <div class="row">
        <button class="primary" aria-busy={busy}>
          Save
        </button>
        <OnceButton
          act={() => {
            enter(method, { failed: true });
          }}
        >
          It failed
        </OnceButton>
        <OnceButton
          look="danger"
          act={() => {
            enter("DELETE");
          }}
        >
          Strike out
        </OnceButton>
      </div>
      <Failure message={failure?.message} />
    </form>
  );
}

function Told({ trial, metrics }: { trial: Trial; metrics: string[] }) {
  const [isOpen, setOpen] = useState(false);
  const words = {
    succeeded: exactValues(trial.metrics ?? {}),
    failed: "failed",
    struck: "struck out",
  };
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

export function TrialsPage({ study, query }: { study: Study; query: URLSearchParams }) {
  const live = useLive<Trials>(`trials?offset=${Number(query.get("offset")) || 0}`, 2000);
  if (!live.data) return <Missing live={live} />;
  const { open, told, metrics, total, limit } = live.data;
  const budget = study.stop.evaluations;
  return (
    <>
      <div class="row heading">
        <h1>Trials</h1>
        <span class="hint">
          {study.evaluations}
          {budget !== null && ` of ${budget}`} done
        </span>
        {!hasEnded(study) && (
          <ChangeButton look="primary" change={(send) => send("POST", "trials", {})}>
            Next trial
          </ChangeButton>
        )}
      </div>
      {hasEnded(study) && (
        <p class="banner ending">
          {study.reason
            ? `This study has finished, as ${study.reason}.`
            : "This study is not running."}{" "}
          Results can still be corrected. <a href="#/">Go on from its Study page.</a>
        </p>
      )}
      <div class="cards">
        {open.map((trial) => (
          <Card key={trial.id} heading={`Trial ${trial.id}`} wide>
            <Values of={trial.parameters} />
            <Entry trial={trial} metrics={metrics} method="POST" />
          </Card>
        ))}
        <Recommended study={study} />
        {told.length > 0 && (
          <Card heading="Told so far" wide>
            <ul class="plain">
              {told.map((trial) => (
                <Told key={trial.id} trial={trial} metrics={metrics} />
              ))}
            </ul>
            {total > limit && (
              <Pager {...live.data} go={(offset) => (location.hash = withQuery({ offset }))} />
            )}
          </Card>
        )}
      </div>
    </>
  );
}
