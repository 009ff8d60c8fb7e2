// An individual's ancestors as a tree that grows to the left, and its children.
import { figure } from "../format";
import type { Individual, Row } from "../types";

function Relative({ row, current }: { row: Row; current?: boolean }) {
  return (
    <a
      class="relative"
      href={`#/individuals/${row.id}`}
      aria-current={current ? "page" : undefined}
    >
      <strong>#{row.id}</strong> {row.fitness === null ? "failed" : figure(row.fitness, 4)}
      <span class="hint">{row.origin}</span>
    </a>
  );
}

function Lineage({ row, known, depth }: { row: Row; known: Row[]; depth: number }) {
  const parents =
    depth === 3 ? [] : row.parents.flatMap((id) => known.filter((other) => other.id === id));
  return (
    <li>
      <Relative row={row} current={depth === 0} />
      {parents.length > 0 && (
        <ul aria-label={`Parents of ${row.id}`}>
          {parents.map((parent) => (
            <Lineage key={parent.id} row={parent} known={known} depth={depth + 1} />
          ))}
        </ul>
      )}
    </li>
  );
}

export function Family({ individual }: { individual: Individual }) {
  return (
    <>
      <div class="scroll">
        <ul class="lineage">
          <Lineage row={individual} known={individual.ancestors} depth={0} />
        </ul>
      </div>
      <h3>{individual.children.length > 0 ? "Its fittest children" : "It has no children"}</h3>
      <div class="row">
        {individual.children.map((child) => (
          <Relative key={child.id} row={child} />
        ))}
      </div>
    </>
  );
}
