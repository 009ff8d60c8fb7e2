// A form made from a declaration of settings. The server judges the values.
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { Refusal } from "../api";
import { title } from "../format";
import type { Setting, Value } from "../types";

type Changes = Record<string, Value | null>;

interface Props {
  settings: Setting[];
  values: Changes;
  action: string;
  /** Gets only what was edited, so that two people can change different settings. */
  submit: (changes: Changes) => Promise<unknown>;
  disabled?: boolean;
  children?: ComponentChildren;
}

/** What is no number goes out as text, for the server to name what it expects. */
function parsed(setting: Setting, text: string): Value | null {
  if (setting.type === "text" || setting.type === "choice") return text;
  if (text.trim() === "") return null;
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

function Field(props: {
  setting: Setting;
  text: string;
  error?: string;
  edit: (text: string) => void;
}) {
  const { setting, error } = props;
  const id = useId();
  const control = {
    id,
    value: props.text,
    "aria-invalid": error !== undefined,
    "aria-describedby": `${id}-note`,
    onInput: (event: { currentTarget: { value: string } }) => {
      props.edit(event.currentTarget.value);
    },
  };
  return (
    <div class="field">
      <label for={id}>{title(setting.name)}</label>
      {setting.choices ? (
        <select {...control}>
          {setting.choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input {...control} autocomplete="off" />
      )}
      <p id={`${id}-note`} class={error ? "error" : "hint"} role={error ? "alert" : undefined}>
        {error ?? setting.help}
      </p>
    </div>
  );
}

export function SettingsForm({ settings, values, action, submit, disabled, children }: Props) {
  const [edits, setEdits] = useState<Record<string, string>>({});
  const [outcome, setOutcome] = useState<Refusal | "saved" | null>(null);
  const refusal = outcome instanceof Refusal ? outcome : undefined;

  const save = async () => {
    const changes: Changes = {};
    for (const setting of settings) {
      const text = edits[setting.name];
      if (text !== undefined) changes[setting.name] = parsed(setting, text);
    }
    try {
      await submit(changes);
      setEdits({});
      setOutcome("saved");
    } catch (error) {
      setOutcome(error instanceof Refusal ? error : new Refusal("The producer did not answer."));
    }
  };

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void save();
      }}
    >
      <fieldset disabled={disabled}>
        <div class="fields">
          {settings.map((setting) => (
            <Field
              key={setting.name}
              setting={setting}
              text={edits[setting.name] ?? String(values[setting.name] ?? "")}
              error={
                refusal?.field === setting.name
                  ? refusal.message.replace(setting.name, "This")
                  : undefined
              }
              edit={(text) => {
                setEdits((old) => ({ ...old, [setting.name]: text }));
                setOutcome(null);
              }}
            />
          ))}
        </div>
        <div class="row">
          <button class="primary">{action}</button>
          {children}
          <span class="hint" role="status">
            {outcome === "saved" && "Saved."}
          </span>
          {refusal && !refusal.field && (
            <span class="error" role="alert">
              {refusal.message}
            </span>
          )}
        </div>
      </fieldset>
    </form>
  );
}
