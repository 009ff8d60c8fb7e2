import { useState } from "preact/hooks";
import { duration, figure } from "../format";
import { useLive } from "../live";
import { Empty, Missing, NumberHeads, Table } from "../parts/basics";
import { type State, StateWord } from "../state";
import type { ListedStudy } from "../types";
import { plainWords } from "../wording";
import { studyLink } from "./links";

const order = ["failed", "loading", "running", "paused", "ended"];
const rowsAtFirst = 50;

function stateOf({ state, waits_as, runs_elsewhere }: ListedStudy): State["name"] {
  if (runs_elsewhere) return "running_elsewhere";
  return waits_as ? "waiting" : state;
}

function Row({
  study,
  isChosen,
  toggle,
}: {
  study: ListedStudy;
  isChosen: boolean;
  toggle: () => void;
}) {
  const left = study.seconds_left ?? null;
  return (
    <tr>
      <td>
        <input
          type="checkbox"
          aria-label={`Compare ${study.name}`}
          checked={isChosen}
          disabled={!study.problem}
          onChange={toggle}
        />
      </td>
      <td>
        <a href={studyLink(study.name)}>{study.name}</a>
      </td>
      <td>
        <StateWord name={stateOf(study)} />
        {study.waits_as && <div class="cause hint">as {study.waits_as}</div>}
        {study.failure && <div class="cause error">{plainWords(study.failure).slice(0, 200)}</div>}
      </td>
      <td>{study.problem}</td>
      <td class="number">{figure(study.best?.fitness)}</td>
      <td class="number">{figure(study.evaluations)}</td>
      <td class="number">{left === null ? "–" : duration(left)}</td>
    </tr>
  );
}

export function StudiesPage() {
  const live = useLive<ListedStudy[]>("/studies");
  const [filter, setFilter] = useState("");
  const [chosen, setChosen] = useState<string[]>([]);
  const [rows, setRows] = useState(rowsAtFirst);
  if (!live.data) return <Missing live={live} />;
  const shown = live.data
    .filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()))
    .sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
  const head = (
    <>
      <th>Compare</th>
      <th>Name</th>
      <th>State</th>
      <th>Problem</th>
      <NumberHeads names={["Best fitness", "Evaluations", "Time left"]} />
    </>
  );
  return (
    <>
      {live.silentSince !== undefined && (
        <p class="banner" role="alert">
          The server does not answer. {live.proxySays}
        </p>
      )}
      <div class="row heading">
        <h1>Studies</h1>
        <input
          type="search"
          placeholder="Filter by name"
          aria-label="Filter by name"
          value={filter}
          onInput={(event) => {
            setFilter(event.currentTarget.value);
          }}
        />
        {chosen.length > 1 && (
          <a
            class="button"
            href={`#/compare?${new URLSearchParams(chosen.map((name) => ["study", name]))}`}
          >
            Compare {chosen.length}
          </a>
        )}
        <a class="button primary" href="#/new">
          New study
        </a>
      </div>
      <div class="card">
        {shown.length === 0 ? (
          <Empty>{filter ? "No study has such a name." : "There is no study yet."}</Empty>
        ) : (
          <Table label="Studies" head={head}>
            {shown.slice(0, rows).map((study) => {
              const others = chosen.filter((name) => name !== study.name);
              const isChosen = others.length < chosen.length;
              return (
                <Row
                  key={study.name}
                  study={study}
                  isChosen={isChosen}
                  toggle={() => {
                    setChosen(isChosen ? others : [...others, study.name]);
                  }}
                />
              );
            })}
          </Table>
        )}
        {shown.length > rows && (
          <button
            onClick={() => {
              setRows(Infinity);
            }}
          >
            Show all {shown.length}
          </button>
        )}
      </div>
    </>
  );
}
