// The tables on classes that the reviews of classifiers and of detectors share.
import { figure, percent } from "../format";
import { Empty, NumberCells, NumberHeads, Table } from "./basics";

export interface Pair {
  truth: number;
  guess: number;
}
export const pairText = (pair?: Pair) => (pair ? `${pair.truth}-${pair.guess}` : "");

export interface ClassCounts {
  name: string;
  found: number;
  missed: number;
  false: number;
}

export function ClassTable<One extends ClassCounts>(props: {
  classes: One[];
  /** Further columns, by their headings. */
  more?: Record<string, (one: One) => string>;
}) {
  const columns: Record<string, (one: One) => string> = {
    Precision: (one) => percent(one.found, one.found + one.false),
    Recall: (one) => percent(one.found, one.found + one.missed),
    Labelled: (one) => figure(one.found + one.missed),
    ...props.more,
  };
  const head = (
    <>
      <th>Class</th>
      <NumberHeads names={Object.keys(columns)} />
    </>
  );
  return (
    <Table label="Classes" head={head}>
      {props.classes.map((one, i) => (
        <tr key={i}>
          <td class="name">{one.name}</td>
          <NumberCells texts={Object.values(columns).map((cell) => cell(one))} />
        </tr>
      ))}
    </Table>
  );
}

const pairsListed = 10;

export function Confusions(props: {
  classes: ClassCounts[];
  pairs: (Pair & { count: number })[];
  chosen: string;
  choose: (pair: Pair) => void;
}) {
  const pairs = props.pairs.toSorted((a, b) => b.count - a.count).slice(0, pairsListed);
  if (pairs.length === 0) return <Empty>It confuses no classes.</Empty>;
  const head = (
    <>
      <th>Class</th>
      <th>Taken for</th>
      <NumberHeads names={["Of its class", "Times"]} />
    </>
  );
  return (
    <Table label="Most frequent confusions" head={head}>
      {pairs.map((pair) => {
        const { name, found = 0, missed = 0 } = props.classes[pair.truth] ?? {};
        return (
          <tr key={pairText(pair)}>
            <td class="name">{name}</td>
            <td class="name">{props.classes[pair.guess]?.name}</td>
            <td class="number">{percent(pair.count, found + missed)}</td>
            <td class="number">
              <button
                class="small"
                aria-pressed={pairText(pair) === props.chosen}
                onClick={() => {
                  props.choose(pair);
                }}
              >
                {figure(pair.count)}
              </button>
            </td>
          </tr>
        );
      })}
    </Table>
  );
}
