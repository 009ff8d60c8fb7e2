// What a lab can do with the study that the page shows.
import { useEffect } from "preact/hooks";
import { refreshAll, studyPath, urlOf, useLive } from "../api";
import { Card } from "../parts/basics";
import { ChangeButton } from "../parts/ChangeButton";
import { SettingsForm } from "../parts/SettingsForm";
import { stopSettings } from "../parts/stop";
import type { ListedStudy } from "../types";
import { labLink } from "./links";

export function StudyBar({ name, isFront }: { name: string; isFront: boolean }) {
  const path = studyPath(name);
  const study = useLive<ListedStudy>(path).data;
  useEffect(refreshAll, [study?.state]);
  if (!study) return null;
  const runs = study.state !== "ended" && study.state !== "failed";
  const question = `Delete ${name} with all of its models? This cannot be undone.`;
  return (
    <>
      {study.failure && (
        <div class="banner" role="alert">
          <strong>This study has failed.</strong>
          <pre>{study.failure}</pre>
        </div>
      )}
      {isFront && (
        <div class="row bar">
          {runs && (
            <ChangeButton change={(send) => send("PATCH", path, { state: "ended" })}>
              Stop
            </ChangeButton>
          )}
          {study.state === "failed" && (
            <ChangeButton change={(send) => send("PATCH", path, { state: "running" })}>
              Try again
            </ChangeButton>
          )}
          {study.best && (
            <a class="button" href={labLink(`new?${new URLSearchParams({ from: name })}`)}>
              Start another from it
            </a>
          )}
          {study.problem && (
            <a class="button" href={urlOf(`${path}/folder.zip`)} download>
              Download the study
            </a>
          )}
          <ChangeButton
            danger
            change={async (send) => {
              if (!confirm(question)) return;
              await send("DELETE", path);
              location.href = labLink();
            }}
          >
            Delete
          </ChangeButton>
        </div>
      )}
      {study.state === "ended" && !study.problem && (
        <Card heading={`${name} was stopped while it was loading`}>
          <SettingsForm
            settings={stopSettings()}
            values={{ ...study.stop }}
            action="Resume"
            submit={(send, stop) => send("PATCH", path, { state: "running", stop })}
          />
        </Card>
      )}
    </>
  );
}
