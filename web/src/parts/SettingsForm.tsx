// A form made from a declaration of settings. The server judges the values.
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { type Send, useChange } from "../api";
import { numberIn, title } from "../format";
import type { Setting } from "../types";
import { Failure, isRepeat } from "./ChangeButton";

export type Changes = Record<string, unknown>;

interface Props {
  settings: Setting[];
  values: Changes;
  action: string;
  /** Gets only what was edited, so that two people can change different settings. */
  submit: (send: Send, changes: Changes) => Promise<unknown>;
  /** A question to ask first, if these changes need one. */
  doubt?: (changes: Changes) => string | undefined;
  disabled?: boolean;
  children?: ComponentChildren;
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function textOf(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.join(", ");
  return typeof value === "string"
    ? value
    : value === null || value === undefined
      ? ""
      : JSON.stringify(value);
}

/** What is no number goes out as text, for the server to name what it expects. */
function parsed(setting: Setting, text: string): unknown {
  if (setting.type === "text" || setting.type === "choice") return text;
  if (setting.type === "flag") return text === "yes";
  if (setting.type === "names")
    return text
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean);
  if (setting.type === "object") return jsonIn(text.trim() || "{}");
  if (text.trim() === "") return null;
  const number = numberIn(text, setting.type === "integer");
  return Number.isFinite(number) ? number : text;
}

function Field(props: {
  setting: Setting;
  text: string;
  error?: string;
  edit: (text: string) => void;
}) {
  const { setting, error } = props;
  const id = useId();
  const choices = setting.type === "flag" ? ["no", "yes"] : setting.choices;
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
      {choices ? (
        <select {...control}>
          {choices.map((choice) => (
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

export function SettingsForm(props: Props) {
  const { settings, values, action, disabled, children } = props;
  const [edits, setEdits] = useState<Record<string, string>>({});
  const [saved, setSaved] = useState(false);
  const { run, busy, failure: refusal } = useChange();

  const save = () => {
    const changes: Changes = {};
    for (const setting of settings) {
      const text = edits[setting.name];
      if (text !== undefined) changes[setting.name] = parsed(setting, text);
    }
    const question = props.doubt?.(changes);
    if (question && !confirm(question)) return;
    setSaved(false);
    void run(async (send) => {
      await props.submit(send, changes);
      // What was typed meanwhile is still to be saved.
      setEdits((now) => {
        const later = Object.entries(now).filter(([name, text]) => text !== edits[name]);
        setSaved(later.length === 0);
        return Object.fromEntries(later);
      });
    });
  };

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save();
      }}
    >
      <fieldset disabled={disabled}>
        <div class="fields">
          {settings.map((setting) => (
            <Field
              key={setting.name}
              setting={setting}
              text={edits[setting.name] ?? textOf(values[setting.name])}
              error={
                refusal?.field === setting.name
                  ? refusal.message.replace(setting.name, "This")
                  : undefined
              }
              edit={(text) => {
                setEdits((old) => ({ ...old, [setting.name]: text }));
                setSaved(false);
              }}
            />
          ))}
        </div>
        <div class="row">
          <button
            class="primary"
            aria-busy={busy}
            onClick={(click) => {
              if (isRepeat(click)) click.preventDefault();
            }}
          >
            {action}
          </button>
          {children}
          <span class="hint" role="status">
            {saved && "Saved."}
          </span>
          {!settings.some(({ name }) => name === refusal?.field) && (
            <Failure message={refusal?.message} />
          )}
        </div>
      </fieldset>
    </form>
  );
}
