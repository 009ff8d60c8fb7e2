import { useEffect, useState } from "preact/hooks";
import { post, type Send, studyPath, useLive } from "../api";
import { Card, Empty, Missing } from "../parts/basics";
import { type Changes, SettingsForm } from "../parts/SettingsForm";
import type { Audit, Kind, Kinds, Setting, Study } from "../types";
import { DataPicker } from "./DataPicker";
import { studyLink } from "./links";

type Finding = Partial<Audit> & { failure?: string };

/** Undefined while it is under way. With no `problem`, the server suggests one. */
function useAudit(data: string, problem: string | undefined): Finding | undefined {
  const [audit, setAudit] = useState<Finding>();
  useEffect(() => {
    let isWanted = true;
    setAudit(undefined);
    if (!data) return;
    void post<Audit>("/audits", { data, problem })
      .catch((error: unknown) => ({ failure: (error as Error).message }))
      .then((answer) => {
        if (isWanted) setAudit(answer);
      });
    return () => {
      isWanted = false;
    };
  }, [data, problem]);
  return audit;
}

function AuditView({ audit }: { audit?: Finding }) {
  if (!audit) return <Empty>Reading the data…</Empty>;
  if (audit.failure)
    return (
      <pre class="error" role="alert">
        {audit.failure}
      </pre>
    );
  return (
    <>
      <pre class="report">{audit.text}</pre>
      {audit.contact_sheet && (
        <img
          class="picture"
          src={`data:image/png;base64,${audit.contact_sheet}`}
          alt="A contact sheet of the data"
        />
      )}
      <p class="hint">{audit.legend}</p>
    </>
  );
}

function studySettings(algorithms: Kind[], mixes: boolean): Setting[] {
  const all: Setting[] = [
    { name: "name", type: "text", default: "", help: "Letters, digits and dashes." },
    { name: "minutes", type: "real", default: 10, help: "It can be extended later." },
    { name: "evaluations", type: "integer", default: "", help: "Empty for no limit." },
    {
      name: "algorithm",
      type: "choice",
      default: "usual",
      choices: ["usual", ...algorithms.map(({ name }) => name)],
      help: "Each problem has a usual one.",
    },
  ];
  if (mixes)
    all.push({
      name: "keep_data",
      type: "flag",
      default: false,
      help: "Train on the earlier study's data too.",
    });
  return all;
}

function Form(props: { kind: Kind; algorithms: Kind[]; data: string; earlier?: Study }) {
  const { kind, data, earlier } = props;
  const settings = [...studySettings(props.algorithms, Boolean(earlier && data)), ...kind.settings];
  const [madeUp] = useState(`study-${new Date().toISOString().slice(5, 19).replace(/\D/g, "")}`);
  const values: Changes = {
    ...Object.fromEntries(settings.map((setting) => [setting.name, setting.default])),
    ...earlier?.problem,
    name: madeUp,
  };
  const start = async (send: Send, changes: Changes) => {
    const { name, minutes, evaluations, algorithm, keep_data, ...own } = { ...values, ...changes };
    const study = {
      problem: { ...own, name: kind.name },
      algorithm: algorithm === "usual" ? null : algorithm,
      stop: { minutes, evaluations: evaluations === "" ? null : evaluations },
      data: kind.takes_data && data ? data : null,
      from: earlier?.name,
      keep_data,
    };
    await send("POST", "/studies", { name, study });
    location.href = studyLink(name as string);
  };
  return <SettingsForm settings={settings} values={values} action="Start" submit={start} />;
}

function NewStudy({ earlier }: { earlier?: Study }) {
  const live = useLive<Kinds>("/problems", 600_000);
  const [data, setData] = useState("");
  const [chosen, setChosen] = useState(earlier?.problem.name);
  const audit = useAudit(data, chosen);
  if (!live.data) return <Missing live={live} />;
  const { problems, algorithms } = live.data;
  const kind = problems.find(({ name }) => name === (chosen ?? audit?.problem));
  const other = (
    <button
      onClick={() => {
        setData("");
      }}
    >
      Other data
    </button>
  );
  return (
    <>
      <h1>New study{earlier && ` from ${earlier.name}`}</h1>
      {kind?.takes_data !== false && (
        <Card
          heading={data ? `Data: ${data}` : "Data"}
          tools={
            data
              ? other
              : earlier && <span class="hint">With none chosen, it has that of {earlier.name}</span>
          }
        >
          {data ? <AuditView audit={audit} /> : <DataPicker choose={setData} />}
        </Card>
      )}
      <Card heading="What to search for">
        <label class="field">
          Problem
          <select
            value={kind?.name ?? ""}
            disabled={Boolean(earlier)}
            onChange={(event) => {
              setChosen(event.currentTarget.value || undefined);
            }}
          >
            <option value="">Whichever suits the data</option>
            {problems.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <p class="hint">
          {kind && !chosen && "Suggested for this data. "}
          {kind?.help}
        </p>
        {kind && (
          <Form key={kind.name} kind={kind} algorithms={algorithms} data={data} earlier={earlier} />
        )}
      </Card>
    </>
  );
}

function FromEarlier({ name }: { name: string }) {
  const live = useLive<Study>(`${studyPath(name)}/study`, 600_000);
  return live.data ? <NewStudy earlier={live.data} /> : <Missing live={live} />;
}

export function NewStudyPage({ query }: { query: URLSearchParams }) {
  const from = query.get("from");
  return from ? <FromEarlier name={from} /> : <NewStudy />;
}
