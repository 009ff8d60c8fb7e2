// What a lab can do with the study that the page shows.
import { studyPath, urlOf } from "../api";
import { Card } from "../parts/basics";
import { ChangeButton } from "../parts/ChangeButton";
import { SettingsForm } from "../parts/SettingsForm";
import { stopSettings } from "../parts/stop";
import type { ListedStudy } from "../types";
import { asSentence, plainWords } from "../wording";
import { draftOf } from "./draft";
import { labLink } from "./links";

interface Props {
  listed: ListedStudy;
}

export function StopButton({ listed: { name, state } }: Props) {
  if (state === "ended" || state === "failed") return null;
  return (
    <ChangeButton change={(send) => send("PATCH", studyPath(name), { state: "ended" })}>
      Stop
    </ChangeButton>
  );
}

export function FolderActions({ listed: { name, best, problem } }: Props) {
  const path = studyPath(name);
  return (
    <>
      {best && (
        <a class="button" href={labLink(`new?${new URLSearchParams({ from: name })}`)}>
          Start another from it
        </a>
      )}
      {problem && (
        <a class="button" href={urlOf(`${path}/folder.zip`)} download>
          Download the study
        </a>
      )}
      <ChangeButton
        look="danger"
        change={async (send) => {
          if (!confirm(`Delete ${name} with all of its models? This cannot be undone.`)) return;
          await send("DELETE", path);
          location.href = labLink();
        }}
      >
        Delete
      </ChangeButton>
    </>
  );
}

export function FailureBanner({ listed: { name, state, failure, problem } }: Props) {
  if (!failure) return null;
  return (
    <div class="banner" role="alert">
      <strong>This study has failed.</strong>
      <pre>{asSentence(plainWords(failure))}</pre>
      <div class="row">
        {state === "failed" && (
          <ChangeButton change={(send) => send("PATCH", studyPath(name), { state: "running" })}>
            Try again
          </ChangeButton>
        )}
        {!problem && draftOf(name) && (
          <a class="button" href={labLink(`new?${new URLSearchParams({ again: name })}`)}>
            Change its settings
          </a>
        )}
      </div>
    </div>
  );
}

/** In place of the pages of a study that is loading, or never got beyond that. */
export function UnopenedStudy({ listed }: Props) {
  const { name, state, problem } = listed;
  return (
    <>
      <div class="row heading">
        <h1>{name}</h1>
        <StopButton listed={listed} />
        <FolderActions listed={listed} />
      </div>
      <FailureBanner listed={listed} />
      {state === "loading" && <p class="empty">The study is loading its data…</p>}
      {state === "ended" && !problem && (
        <Card heading={`${name} was stopped while it was loading`}>
          <SettingsForm
            settings={stopSettings()}
            values={{ ...listed.stop }}
            action="Resume"
            submit={(send, stop) => send("PATCH", studyPath(name), { state: "running", stop })}
          />
        </Card>
      )}
    </>
  );
}
