// A form made from a declaration of settings. The server judges the values.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Refusal } from "../api";
import { type Send, useChange, useMoment } from "../change";
import type { Setting } from "../types";
import { asSentence, settingBlamedBy } from "../wording";
import { Failure } from "./ChangeButton";
import { Field, textOf, valueIn } from "./Field";

export type Changes = Record<string, unknown>;
export type Edits = Record<string, string>;
/** Gets only what was edited, so that two people can change different settings. */
export type Submit = (send: Send, changes: Changes) => Promise<unknown>;

export function changesIn(edits: Edits, settings: Setting[]): Changes {
  return Object.fromEntries(
    settings.flatMap((setting) => {
      const text = edits[setting.name];
      const isOffered = text !== undefined && (setting.choices?.includes(text) ?? true);
      return isOffered ? [[setting.name, valueIn(setting, text)]] : [];
    }),
  );
}

/** The setting at whose field a refusal belongs, if any. */
export function fieldOf(refusal: Refusal | undefined, settings: Setting[]): string | undefined {
  const names = settings.map(({ name }) => name);
  if (!refusal) return undefined;
  return names.find((name) => name === refusal.field) ?? settingBlamedBy(refusal.detail, names);
}

/** What is typed into a form, and how sending it went. */
export function useForm(firstEdits: Edits = {}) {
  const [edits, setEdits] = useState(firstEdits);
  const [isSaved, noteSaved] = useMoment(4000);
  const { run, busy, failure, dismiss } = useChange();
  const edit = (name: string, text: string) => {
    setEdits((old) => ({ ...old, [name]: text }));
    dismiss();
  };
  const save = (settings: Setting[], submit: Submit) =>
    void run(async (send) => {
      await submit(send, changesIn(edits, settings));
      // What was typed meanwhile is still to be saved.
      setEdits((now) =>
        Object.fromEntries(Object.entries(now).filter(([name, text]) => text !== edits[name])),
      );
      noteSaved();
    });
  return {
    edits,
    edit,
    save,
    dismiss,
    busy,
    failure,
    isSaved: isSaved && Object.keys(edits).length === 0,
  };
}
export type Form = ReturnType<typeof useForm>;

export function Fields(props: {
  form: Form;
  settings: Setting[];
  values: Changes;
  /** The form's own, unless another is given. */
  refusal?: Refusal;
  /** Needed where these are only some of the form's fields. */
  blamed?: string;
}) {
  const { form, settings, values, refusal = form.failure } = props;
  const edited = changesIn(form.edits, settings);
  const blamed = props.blamed ?? fieldOf(refusal, settings);
  const errorAt = (name: string) =>
    refusal && name === blamed
      ? asSentence(refusal.message.replace(new RegExp(`^(problem \\w+: )?${name}\\b`), "This"))
      : undefined;
  return (
    <div class="fields">
      {settings.map((setting) => (
        <Field
          key={setting.name}
          setting={setting}
          text={
            setting.name in edited
              ? (form.edits[setting.name] ?? "")
              : textOf(setting, values[setting.name])
          }
          error={errorAt(setting.name)}
          edit={(text) => {
            form.edit(setting.name, text);
          }}
        />
      ))}
    </div>
  );
}

/** The element around a form's fields, with its button. A refusal is brought into view. */
export function FormFrame(props: {
  form: Form;
  settings: Setting[];
  action: string;
  send: () => void;
  disabled?: boolean;
  children: ComponentChildren;
  besideButton?: ComponentChildren;
  belowButton?: ComponentChildren;
}) {
  const { failure, busy, isSaved } = props.form;
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (!failure) return;
    const wrong = element.current?.querySelector<HTMLElement>("[aria-invalid=true], [role=alert]");
    wrong?.scrollIntoView({ block: "center" });
    wrong?.focus();
  }, [failure]);
  return (
    <form
      ref={element}
      onSubmit={(event) => {
        event.preventDefault();
        props.send();
      }}
    >
      <fieldset disabled={props.disabled}>
        {props.children}
        <div class="row">
          <button
            class="primary"
            aria-busy={busy}
            onClick={(click) => {
              if (click.detail > 1) click.preventDefault();
            }}
          >
            {props.action}
          </button>
          {props.besideButton}
          <span class="hint" role="status">
            {isSaved && "Saved."}
          </span>
          {!fieldOf(failure, props.settings) && <Failure message={failure?.message} />}
        </div>
        {props.belowButton}
      </fieldset>
    </form>
  );
}

export function SettingsForm(props: {
  settings: Setting[];
  values: Changes;
  action: string;
  submit: Submit;
  disabled?: boolean;
  children?: ComponentChildren;
}) {
  const { settings, values, action, submit, disabled, children } = props;
  const form = useForm();
  const send = () => {
    form.save(settings, submit);
  };
  return (
    <FormFrame {...{ form, settings, action, send, disabled }} besideButton={children}>
      <Fields {...{ form, settings, values }} />
    </FormFrame>
  );
}
