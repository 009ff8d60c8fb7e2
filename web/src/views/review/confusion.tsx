// Which classes a classifier takes for which, and the pictures that it gets wrong.
import { useRef } from "preact/hooks";
import { useAddress, withQuery } from "../../address";
import { percent } from "../../format";
import { Card, Empty } from "../../parts/basics";
import {
  type ClassCounts,
  ClassTable,
  Confusions,
  type Pair,
  pairText,
} from "../../parts/ClassTables";
import { Count, type Examples, Patch, Pictures } from "../../parts/Pictures";
import type { ReviewProps } from "../../views";
import "./confusion.css";

interface Review {
  classes: string[];
  counts: number[][];
  wrong: Examples<Pair & { score: number }>;
}
interface Choosing {
  review: Review;
  chosen: string;
  choose: (pair: Pair) => void;
}

/** Of more classes, the matrix has those that are confused most. */
const mostClassesShown = 60;
/** Beyond so many classes, cells are too small for more than two digits. */
const mostClassesRoomy = 15;

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

function countsOf({ classes, counts }: Review): ClassCounts[] {
  return classes.map((name, i) => {
    const found = counts[i]?.[i] ?? 0;
    const guessed = sum(counts.map((row) => row[i] ?? 0));
    return { name, found, missed: sum(counts[i] ?? []) - found, false: guessed - found };
  });
}

/** The most frequent first. */
function confusionsOf({ counts }: Review) {
  return counts
    .flatMap((row, truth) =>
      row.flatMap((count, guess) => (count > 0 && guess !== truth ? { truth, guess, count } : [])),
    )
    .sort((a, b) => b.count - a.count);
}

function classesShown(review: Review): number[] {
  const confused = confusionsOf(review).flatMap(({ truth, guess }) => [truth, guess]);
  const ranked = new Set([...confused, ...review.classes.keys()]);
  return [...ranked].slice(0, mostClassesShown).sort((a, b) => a - b);
}

function Matrix({ review, chosen, choose }: Choosing) {
  const { classes, counts } = review;
  const shown = classesShown(review);
  const dense = shown.length > mostClassesRoomy;
  const upright = shown.every((index) => (classes[index]?.length ?? 0) <= (dense ? 2 : 4));

  const cell = (pair: Pair, count: number, examples: number) => {
    if (count === 0) return <td key={pair.guess} />;
    const isRight = pair.truth === pair.guess;
    const told = `${classes[pair.truth] ?? ""} taken for ${classes[pair.guess] ?? ""}: ${count} of ${examples}`;
    const text = dense && (isRight || count > 99) ? "" : count;
    // The root lets a few mistakes among many examples show.
    const strength = `${10 + 55 * Math.sqrt(count / examples)}%`;
    return (
      <td
        key={pair.guess}
        class={isRight ? "right" : "mistaken"}
        style={{ "--strength": strength }}
        title={told}
      >
        {isRight ? (
          text
        ) : (
          <button
            aria-label={told}
            aria-pressed={pairText(pair) === chosen}
            onClick={() => {
              choose(pair);
            }}
          >
            {text}
          </button>
        )}
      </td>
    );
  };

  return (
    <div class="scroll" role="region" aria-label="Confusion matrix" tabIndex={0}>
      <table class={`confusion ${dense ? "dense" : ""}`}>
        <thead>
          <tr>
            <td />
            {shown.map((guess) => (
              <th key={guess} scope="col" title={classes[guess]}>
                <span class={upright ? undefined : "turned"}>{classes[guess]}</span>
              </th>
            ))}
            <th scope="col" class="recall">
              Recall
            </th>
          </tr>
        </thead>
        <tbody>
          {shown.map((truth) => {
            const row = counts[truth] ?? [];
            const examples = sum(row);
            return (
              <tr key={truth}>
                <th scope="row" title={classes[truth]}>
                  <span>{classes[truth]}</span>
                </th>
                {shown.map((guess) => cell({ truth, guess }, row[guess] ?? 0, examples))}
                <td class="recall">{percent(row[truth] ?? 0, examples)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

export function Classes({ review }: ReviewProps<Review>) {
  return <ClassTable classes={countsOf(review)} />;
}

export function View({ review, picture }: ReviewProps<Review>) {
  const { classes, wrong } = review;
  const chosen = useAddress().query.get("pair") ?? "";
  const pictures = useRef<HTMLDivElement>(null);
  const choose = (pair?: Pair) => {
    location.hash = withQuery({
      pair: pairText(pair) === chosen ? "" : pairText(pair),
      offset: "",
    });
    pictures.current?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  const patches = wrong.patches.filter((patch) => !chosen || pairText(patch) === chosen);
  const [truth, guess] = chosen.split("-").map((index) => classes[Number(index)]);
  const wide = classes.length > 10;
  return (
    <div class="cards">
      <Card
        heading="Confusion matrix"
        wide={wide}
        tools={
          <span class="hint">
            A row for each true class, and a column for each guess
            {classes.length > mostClassesShown &&
              `; the ${mostClassesShown} most confused of ${classes.length} classes`}
          </span>
        }
      >
        <Matrix review={review} chosen={chosen} choose={choose} />
      </Card>
      <Card heading="Most frequent confusions">
        <Confusions
          classes={countsOf(review)}
          pairs={confusionsOf(review)}
          {...{ chosen, choose }}
        />
      </Card>
      <Card
        heading={chosen ? `${truth ?? ""} taken for ${guess ?? ""}` : "Wrong pictures"}
        wide={!wide}
        tools={
          <span class="row">
            <Count of={patches} />
            {chosen && (
              <button
                class="small"
                onClick={() => {
                  choose();
                }}
              >
                Show all
              </button>
            )}
          </span>
        }
      >
        <div ref={pictures}>
          {patches.length === 0 && (
            <Empty>{chosen ? "It makes no such mistake." : "It gets every picture right."}</Empty>
          )}
          <Pictures
            examples={patches}
            draw={({ index, file }) => <Patch src={picture(index)} file={file} />}
            caption={({ truth, guess, score }) => (
              <>
                <div>{classes[truth]}</div>→ <strong>{classes[guess]}</strong> ({score.toFixed(2)})
              </>
            )}
          />
        </div>
      </Card>
    </div>
  );
}
