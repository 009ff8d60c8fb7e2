// Pausing, resuming and a study's limits. They share one form, so that a resume takes what is typed.
import { studyName, studyPath } from "../api";
import { figure } from "../format";
import { Card, Empty } from "../parts/basics";
import { ChangeButton, OnceButton } from "../parts/ChangeButton";
import { type Changes, changesIn, Fields, type Form, FormFrame } from "../parts/SettingsForm";
import { stopSettings } from "../parts/stop";
import { hasEnded, isByHand, type Study } from "../types";

interface Props {
  study: Study;
  form: Form;
}

function askIfPassed(study: Study, stop: Changes): string | undefined {
  const fitness = study.target.best?.fitness ?? -Infinity;
  const sign = study.display.minimises ? -1 : 1;
  const reached = {
    minutes: study.seconds / 60,
    evaluations: study.evaluations,
    steps: study.steps ?? 0,
    fitness,
    value: sign * fitness,
  };
  for (const [name, now] of Object.entries(reached)) {
    const limit = stop[name];
    if (typeof limit === "number" && (name === "value" ? sign * limit <= fitness : limit <= now))
      return `The study is already at ${figure(now, 4)} in ${name}, so a limit of ${figure(limit)} ends it now. End it?`;
  }
}

const canRestart = (study: Study) => hasEnded(study) && studyName !== null && !study.runs_elsewhere;

function sendLimits({ study, form }: Props, resumes: boolean) {
  const settings = stopSettings(study);
  if (canRestart(study)) {
    form.save(settings, (send, stop) =>
      send("PATCH", studyPath(studyName ?? ""), { state: "running", stop }),
    );
    return;
  }
  const question = askIfPassed(study, changesIn(form.edits, settings));
  if (question && !confirm(question)) return;
  form.save(settings, (send, stop) =>
    send("PATCH", "study", resumes ? { stop, paused: false } : { stop }),
  );
}

export function PauseOrResume(props: Props) {
  const { study, form } = props;
  if (study.phase === "paused" || canRestart(study)) {
    const resume = () => {
      sendLimits(props, true);
    };
    return (
      <OnceButton act={resume} busy={form.busy}>
        Resume
      </OnceButton>
    );
  }
  if (hasEnded(study) || isByHand(study)) return null;
  return (
    <ChangeButton change={(send) => send("PATCH", "study", { paused: true })}>Pause</ChangeButton>
  );
}

export function Limits(props: Props) {
  const { study, form } = props;
  const staysOpen = study.phase === "finished" && isByHand(study);
  if (hasEnded(study) && !canRestart(study) && !staysOpen) {
    return (
      <Card heading="Limits">
        <Empty>
          {study.runs_elsewhere
            ? "Change them on the dashboard of the search that runs this study."
            : "To extend this study, run its search again with a larger budget."}
        </Empty>
      </Card>
    );
  }
  const settings = stopSettings(study);
  const send = () => {
    sendLimits(props, false);
  };
  const action = canRestart(study) ? "Go on to these limits" : "Set stop conditions";
  return (
    <Card heading="Limits">
      <FormFrame {...{ form, settings, action, send }}>
        <Fields {...{ form, settings }} values={{ ...study.stop }} />
      </FormFrame>
    </Card>
  );
}
