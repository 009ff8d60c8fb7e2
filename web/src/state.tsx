// The one source of what a study is doing: the word in the header, and the banner on every page.
import { useEffect, useRef, useState } from "preact/hooks";
import { isLab, type Live, refreshAll, useLive } from "./api";
import { title } from "./format";
import { Command } from "./parts/Command";
import type { Report, Study, WholeStudy } from "./types";

export interface State {
  study?: WholeStudy;
  refusal?: string;
  name?: Study["phase"] | "offline";
  silentSince?: Date | null;
}

export function useStudyState(): State {
  // A producer that sees `page` stays a moment at its end, so that the page learns of that.
  const { data: study, refusal, silentSince } = useLive<WholeStudy>("study?page=1", 1000, true);
  // A producer exits once it has finished, so its last word stays true.
  const isOffline = silentSince !== undefined && study?.phase !== "finished";
  const name = isOffline ? "offline" : study?.phase;
  const earlier = useRef(name);
  useEffect(() => {
    if (earlier.current && name !== "offline") refreshAll();
    earlier.current = name;
  }, [name]);
  return { study, refusal, name, silentSince };
}

export function StateWord({ name }: State) {
  return (
    <span class={`state ${name ?? ""}`} role="status">
      {name && title(isLab && name === "read_only" ? "ended" : name)}
    </span>
  );
}

function textOf({ data, refusal }: Live<Report>) {
  return <pre class="report">{data?.text ?? refusal ?? "It is being scored…"}</pre>;
}

/** It stays on every page, as the producer may be gone by the time that another is opened. */
function Finished({ reason, isOpen }: { reason: string | null; isOpen: boolean }) {
  const report = useLive<Report>("report", 500, true);
  return (
    <div class="banner ending">
      <p>
        <strong>Finished</strong>, as {reason}. The producer exits now. To open every page again:
      </p>
      {report.data && <Command text={report.data.show_command} />}
      <details open={isOpen}>
        <summary>The result</summary>
        {textOf(report)}
      </details>
    </div>
  );
}

function StoredReport() {
  return textOf(useLive<Report>("report", 600_000));
}

/** Scoring the test split takes a while, so that waits until somebody asks. */
function NotRunning({ reason }: { reason: string | null }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <div class="banner ending">
      <p>
        {reason
          ? `This study has finished, as ${reason}.`
          : isLab
            ? "This study was stopped."
            : "This study met no stop condition."}
      </p>
      <details
        onToggle={(event) => {
          setOpen(event.currentTarget.open);
        }}
      >
        <summary>The result</summary>
        {isOpen && <StoredReport />}
      </details>
    </div>
  );
}

export function StateBanner({ state, isFront }: { state: State; isFront: boolean }) {
  const { study, name, silentSince } = state;
  const reason = study?.reason ?? null;
  if (name === "offline") {
    return (
      <p class="banner" role="alert">
        The producer does not answer.{" "}
        {silentSince && `These figures are from ${silentSince.toLocaleTimeString()}. `}
        This page recovers by itself when the study is resumed or opened with{" "}
        <code>brood show</code>.
      </p>
    );
  }
  if (name === "waiting") {
    return (
      <p class="banner" role="alert">
        The study waits, as {reason}. <a href="#/cluster">See its workers.</a>
      </p>
    );
  }
  if (name === "finished" && !isLab) return <Finished reason={reason} isOpen={isFront} />;
  return name === "read_only" && isFront ? <NotRunning reason={reason} /> : null;
}
