// One declared setting as a form's field, and its text as a value.
import { useId } from "preact/hooks";
import { figure, numberIn, title } from "../format";
import type { Setting } from "../types";

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function textOf(setting: Setting, value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number" && setting.type === "integer") return figure(value);
  if (Array.isArray(value)) return value.join(", ");
  if (value === null || value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value).replace(/^\{\}$/, "");
}

/** What is no number goes out as text, for the server to name what it expects. */
export function valueIn(setting: Setting, text: string): unknown {
  if (setting.type === "text" || setting.type === "choice") return text;
  if (setting.type === "flag") return text === "yes";
  if (setting.type === "names")
    return text
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean);
  if (setting.type === "object") return jsonIn(text.trim() || "{}");
  if (text.trim() === "") return null;
  const number = numberIn(text, setting.type === "integer" ? "likely" : undefined);
  return Number.isFinite(number) ? number : text;
}

export function Field(props: {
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
  const typed =
    setting.type === "object" ? (
      <textarea {...control} spellcheck={false} />
    ) : (
      <input {...control} autocomplete="off" />
    );
  return (
    <div class={setting.type === "object" ? "field wide" : "field"}>
      <label for={id}>{title(setting.name)}</label>
      {choices ? (
        <select {...control}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        typed
      )}
      <p id={`${id}-note`} class={error ? "error" : "hint"} role={error ? "alert" : undefined}>
        {error ?? setting.help}
      </p>
    </div>
  );
}
