import type { ComponentChildren } from "preact";
import { withQuery } from "../address";
import { urlOf, useLive } from "../api";
import { duration, figure, title } from "../format";
import { Empty, IndividualLink, Missing, Table } from "../parts/basics";
import { Failures } from "../parts/Failures";
import { Pager } from "../parts/Pager";
import type { Axes, Page, Population, Row, Study } from "../types";

interface Column {
  sort: string;
  label: string;
  cell: (row: Row) => ComponentChildren;
  numeric?: boolean;
}

function columnsOf(axes: Axes | null): Column[] {
  const tradeoff: Column[] = axes
    ? [
        {
          sort: "quality",
          label: title(axes.quality),
          cell: (row) => figure(row.quality),
          numeric: true,
        },
        { sort: "cost", label: axes.cost, cell: (row) => figure(row.cost), numeric: true },
      ]
    : [];
  return [
    {
      sort: "id",
      label: "Individual",
      cell: (row) => (
        <>
          <IndividualLink id={row.id} /> {row.kept && <span class="badge">model kept</span>}
        </>
      ),
    },
    {
      sort: "fitness",
      label: "Fitness",
      cell: (row) =>
        row.fitness === null ? (
          <div class="cause">
            <span class="error">failed:</span> {row.cause}
          </div>
        ) : (
          figure(row.fitness)
        ),
      numeric: true,
    },
    ...tradeoff,
    { sort: "origin", label: "Made by", cell: (row) => row.origin },
    { sort: "population", label: "Population", cell: (row) => row.population_name },
    { sort: "seconds", label: "Evaluated at", cell: (row) => duration(row.seconds), numeric: true },
  ];
}

function Filters({ study, query }: { study: Study; query: URLSearchParams }) {
  const populations =
    useLive<{ populations: Population[] }>("populations", 10_000).data?.populations ?? [];
  const changing = (name: string) => (event: { currentTarget: { value: string } }) => {
    location.hash = withQuery({ [name]: event.currentTarget.value.trim(), offset: "" });
  };
  const choose = (name: string, label: string, options: string[][]) => (
    <label class="field">
      {label}
      <select value={query.get(name) ?? ""} onChange={changing(name)}>
        <option value="">any</option>
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text ?? value}
          </option>
        ))}
      </select>
    </label>
  );
  // Not controlled, or each live update would undo what is being typed.
  const type = (name: string, label: string) => (
    <label class="field">
      {label}
      <input key={query.get(name)} defaultValue={query.get(name) ?? ""} onChange={changing(name)} />
    </label>
  );
  return (
    <div class="fields filters">
      {choose("state", "State", [["succeeded"], ["failed"], ["kept", "model kept"]])}
      {choose(
        "origin",
        "Made by",
        study.display.origins.map(({ name }) => [name, name.replaceAll("_", " ")]),
      )}
      {choose(
        "population",
        "Population",
        populations.map(({ id, settings }) => [String(id), settings.name]),
      )}
      {type("min_fitness", "Fitness at least")}
      {study.axes && type("max_cost", `${study.axes.cost} at most`)}
    </div>
  );
}

function Heading({ column, query }: { column: Column; query: URLSearchParams }) {
  const active = (query.get("sort") ?? "fitness") === column.sort;
  const ascending = query.get("order") === "asc";
  const direction = ascending ? "ascending" : "descending";
  return (
    <th class={column.numeric ? "number" : undefined} aria-sort={active ? direction : undefined}>
      <a
        href={withQuery({
          sort: column.sort,
          order: active && !ascending ? "asc" : "",
          offset: "",
        })}
      >
        {column.label}
      </a>
    </th>
  );
}

export function IndividualsPage({ study, query }: { study: Study; query: URLSearchParams }) {
  const selection = new URLSearchParams({ ...Object.fromEntries(query), ...study.scope });
  const live = useLive<Page>(`individuals?${selection.toString()}`, 2000);
  const page = live.data;
  const showsFailures = query.get("state") === "failed";
  const columns = columnsOf(showsFailures ? null : (page?.axes ?? null));
  const ofAllRoles = new URLSearchParams(query);
  ofAllRoles.delete("role");
  return (
    <>
      <div class="row heading">
        <h1>Individuals</h1>
        <a class="button" href={urlOf(`individuals.csv?${ofAllRoles.toString()}`)} download>
          Download CSV{study.scope.role && " of all roles"}
        </a>
      </div>
      {showsFailures && study.failed > 0 && <Failures failed={study.failed} />}
      <section class="card">
        <Filters study={study} query={query} />
        {!page && <Missing live={live} />}
        {page?.individuals.length === 0 && (
          <Empty>
            {study.evaluations === 0 ? (
              "No individual has been evaluated yet."
            ) : (
              <>
                None matches. <a href="#/individuals">Show all</a>
              </>
            )}
          </Empty>
        )}
        {page && page.individuals.length > 0 && (
          <>
            <Table
              label="Individuals"
              head={columns.map((column) => (
                <Heading key={column.sort} column={column} query={query} />
              ))}
            >
              {page.individuals.map((row) => (
                <tr key={row.id}>
                  {columns.map(({ sort, numeric, cell }) => (
                    <td key={sort} class={numeric ? "number" : undefined}>
                      {cell(row)}
                    </td>
                  ))}
                </tr>
              ))}
            </Table>
            <Pager {...page} go={(offset) => (location.hash = withQuery({ offset }))} />
          </>
        )}
      </section>
    </>
  );
}
