// The one source of what a study is doing: the word in the header, and the banner on every page.
import { useEffect, useRef, useState } from "preact/hooks";
import { isLab, studyName, studyPath } from "./api";
import { title } from "./format";
import { FailureBanner } from "./lab/StudyActions";
import { announce, type Live, useLive } from "./live";
import { Command } from "./parts/Command";
import { isByHand, type ListedStudy, type Report, type WholeStudy } from "./types";

export interface State extends Omit<Live<WholeStudy>, "data"> {
  study?: WholeStudy;
  /** What a lab knows of it. */
  listed?: ListedStudy;
  name?: WholeStudy["phase"] | ListedStudy["state"] | "running_elsewhere" | "offline";
}

function nameOf({ study, listed, silentSince }: State): State["name"] {
  // A producer exits once it has finished, so its last word stays true.
  if (silentSince !== undefined && study?.phase !== "finished") return "offline";
  if (!study || listed?.state === "failed") return listed?.state;
  if (study.runs_elsewhere) return "running_elsewhere";
  return isLab && study.phase === "read_only" ? "ended" : study.phase;
}

export function useStudyState(): State {
  // A producer that sees `page` stays a moment at its end, so that the page learns of that.
  const { data: study, ...rest } = useLive<WholeStudy>("study?page=1", 1000, { always: true });
  const listed = useLive<ListedStudy>(studyName === null ? null : studyPath(studyName)).data;
  const name = nameOf({ ...rest, study, listed });
  // To wait for a slot now and then is a part of running.
  const stage = `${name === "waiting" ? "running" : (name ?? "")} ${listed?.state ?? ""}`;
  const earlier = useRef(name);
  useEffect(() => {
    if (earlier.current && name !== "offline") {
      announce("state");
      announce("refresh");
    }
    earlier.current = name;
  }, [stage]);
  return { ...rest, study, listed, name };
}

export function StateWord({ name, role }: Pick<State, "name"> & { role?: "status" }) {
  return (
    <span class={`state ${name ?? ""}`} role={role}>
      {name && title(name)}
    </span>
  );
}

const useReport = () =>
  useLive<Report>("report?page=1", 500, { always: true, isFinal: ({ text }) => text !== null });

function textOf({ data, refusal }: Live<Report>) {
  return <pre class="report">{data?.text ?? refusal ?? "It is being scored…"}</pre>;
}

/** It stays on every page, as the producer may be gone by the time that another is opened. */
function Finished({ reason }: { reason: string | null }) {
  const report = useReport();
  return (
    <div class="banner ending">
      <p>
        <strong>Finished</strong>, as {reason}. The producer exits now.
      </p>
      <details>
        <summary>Its report, and how to open every page again</summary>
        {report.data && <Command text={report.data.show_command} />}
        {textOf(report)}
      </details>
    </div>
  );
}

function StoredReport() {
  return textOf(useReport());
}

function NotRunning({ reason }: { reason: string | null }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <div class="banner ending">
      <p>{reason ? `This study has finished, as ${reason}.` : "This study was stopped."}</p>
      {!isLab && (
        <details
          onToggle={(event) => {
            setOpen(event.currentTarget.open);
          }}
        >
          <summary>Its report</summary>
          {isOpen && <StoredReport />}
        </details>
      )}
    </div>
  );
}

export function StateBanner({ state, isFront }: { state: State; isFront: boolean }) {
  const { study, listed, name, silentSince, proxySays } = state;
  const reason = study?.reason ?? null;
  if (name === "offline") {
    return (
      <p class="banner" role="alert">
        The {isLab ? "server" : "producer"} does not answer. {proxySays}{" "}
        {silentSince && `These figures are from ${silentSince.toLocaleTimeString()}. `}
        This page recovers by itself when it is back.
      </p>
    );
  }
  if (!study) return null;
  if (listed?.failure) return <FailureBanner listed={listed} />;
  if (name === "waiting") {
    return (
      <p class="banner" role="alert">
        The study waits, as {reason}. <a href="#/cluster">See its workers.</a>
      </p>
    );
  }
  if (name === "finished" && !isLab && !isByHand(study)) return <Finished reason={reason} />;
  if (!isFront) return null;
  if (name === "running_elsewhere")
    return <p class="banner ending">Another brood runs this study. Here you can only watch it.</p>;
  return name === "read_only" || name === "ended" ? <NotRunning reason={reason} /> : null;
}
