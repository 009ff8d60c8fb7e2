import type { ComponentChildren } from "preact";
import { withQuery } from "../address";
import { urlOf } from "../api";
import { duration, figure, numberIn, title } from "../format";
import { useLive } from "../live";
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
      cell: (row) => {
        if (row.fitness !== null) return figure(row.fitness);
        if (row.is_struck) return <span class="hint">struck out</span>;
        return (
          <div class="cause">
            <span class="error">failed:</span> {row.cause}
          </div>
        );
      },
      numeric: true,
    },
    ...tradeoff,
    { sort: "origin", label: "Made by", cell: (row) => row.origin },
    { sort: "population", label: "Population", cell: (row) => row.population_name },
    { sort: "seconds", label: "Evaluated at", cell: (row) => duration(row.seconds), numeric: true },
  ];
}

const typedFilters = ["min_fitness", "max_cost"];
const filters = ["state", "origin", "population", ...typedFilters];

/** The address keeps a number as it was typed, which may be as the page prints it. */
const typedNumber = (query: URLSearchParams, name: string) =>
  query.has(name) ? numberIn(query.get(name) ?? "", "likely") : undefined;

function selectionOf(query: URLSearchParams): URLSearchParams {
  const selection = new URLSearchParams(query);
  for (const name of typedFilters) {
    const number = typedNumber(query, name);
    if (Number.isFinite(number)) selection.set(name, String(number));
    else selection.delete(name);
  }
  return selection;
}

function CsvLink({ study, query }: { study: Study; query: URLSearchParams }) {
  const selection = study.scope.role ? new URLSearchParams() : selectionOf(query);
  const ofSome = filters.some((name) => selection.has(name)) ? " of those that match" : "";
  return (
    <a class="button" href={urlOf(`individuals.csv?${selection.toString()}`)} download>
      Download CSV{study.scope.role ? " of all roles" : ofSome}
    </a>
  );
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
  const type = (name: string, label: string) => {
    const isWrong = !Number.isFinite(typedNumber(query, name) ?? 0);
    return (
      <label class="field">
        {label}
        <input
          key={query.get(name)}
          defaultValue={query.get(name) ?? ""}
          aria-invalid={isWrong}
          onChange={changing(name)}
        />
        {isWrong && (
          <span class="error" role="alert">
            This is no number, so it filters nothing.
          </span>
        )}
      </label>
    );
  };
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
  const selection = new URLSearchParams({
    ...Object.fromEntries(selectionOf(query)),
    ...study.scope,
  });
  const live = useLive<Page>(`individuals?${selection.toString()}`, 2000);
  const page = live.data;
  const showsFailures = query.get("state") === "failed";
  const columns = columnsOf(showsFailures ? null : (page?.axes ?? null));
  return (
    <>
      <div class="row heading">
        <h1>Individuals</h1>
        <CsvLink study={study} query={query} />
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
