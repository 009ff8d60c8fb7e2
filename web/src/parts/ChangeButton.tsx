// A button that sends a change once, and says so if that fails.
import type { ComponentChildren } from "preact";
import { isTooSoon, type Send, useChange, useIsTooSoon } from "../change";
import { asSentence } from "../wording";

export function Failure({ message }: { message?: string }) {
  return message === undefined ? null : (
    <span class="error" role="alert">
      {asSentence(message)}
    </span>
  );
}

interface ButtonProps {
  look?: "primary" | "danger";
  children: ComponentChildren;
}

/** It takes a double click or a double tap for one. */
export function OnceButton(props: ButtonProps & { act: () => void; busy?: boolean }) {
  return (
    <button
      type="button"
      class={props.look}
      aria-busy={props.busy}
      aria-disabled={useIsTooSoon()}
      onClick={(click) => {
        if (click.detail <= 1 && !isTooSoon()) props.act();
      }}
    >
      {props.children}
    </button>
  );
}

export function ChangeButton(props: ButtonProps & { change: (send: Send) => Promise<unknown> }) {
  const { run, busy, failure } = useChange();
  return (
    <>
      <OnceButton look={props.look} busy={busy} act={() => void run(props.change)}>
        {props.children}
      </OnceButton>
      <Failure message={failure?.message} />
    </>
  );
}
