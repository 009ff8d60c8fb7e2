// The frames that a detector does worst on, with the boxes that it finds, misses and makes up.
import { useAddress, withQuery } from "../../address";
import { figure } from "../../format";
import { Card, Empty } from "../../parts/basics";
import {
  type ClassCounts,
  ClassTable,
  Confusions,
  type Pair,
  pairText,
} from "../../parts/ClassTables";
import { Count, type Example, Pictures } from "../../parts/Pictures";
import { type Suspect, SuspectLabels } from "../../parts/SuspectLabels";
import type { ReviewProps } from "../../views";
import "./boxes.css";

/** Its centre and size are fractions of the frame. */
interface Box extends Record<"class" | "x" | "y" | "width" | "height", number> {
  verdict: "found" | "missed" | "false" | "label" | "model";
  score?: number | null;
  lies_on?: number;
}
interface Frame extends Example {
  aspect: number;
  boxes: Box[];
}
interface Review {
  classes: (ClassCounts & Record<"threshold" | "ap50", number | null>)[];
  confusions: (Pair & { count: number })[];
  sample: Frame[];
  frames: { pictures: Frame[] };
}
type Props = ReviewProps<Review>;

const closeUpsInGrid = 6;
const isMistake = (box: Box) => box.verdict !== "found";
const inPercent = (share: number) => `${100 * share}%`;

function captionOf(box: Box, { classes }: Review): string {
  const words = [box.verdict, classes[box.class]?.name, box.score?.toFixed(2)].filter(Boolean);
  const under = classes[box.lies_on ?? -1];
  return words.join(" ") + (under ? `, on ${under.name}` : "");
}

/** No text lies on the frame. A box has its caption on hover. */
function Boxes(props: Props & { frame: Frame; style?: Record<string, string> }) {
  const { frame, review } = props;
  // Small boxes lie on top, or the pointer could not reach those inside a large one.
  const boxes = frame.boxes.toSorted((a, b) => b.width * b.height - a.width * a.height);
  return (
    <div class="frame" style={{ "--aspect": frame.aspect, ...props.style }}>
      <img src={props.picture(frame.index)} alt={frame.file} />
      {boxes.map((box, i) => (
        <span
          key={i}
          class={`box ${box.verdict}`}
          title={captionOf(box, review)}
          style={{
            left: inPercent(box.x - box.width / 2),
            top: inPercent(box.y - box.height / 2),
            width: inPercent(box.width),
            height: inPercent(box.height),
          }}
        />
      ))}
    </div>
  );
}

function CloseUps(props: Props & { frame: Frame; boxes: Box[] }) {
  const { frame, review, picture } = props;
  return (
    <ul class="close-ups">
      {props.boxes.map((box, i) => {
        // The side of the square that is shown, as a share of the frame's height.
        const side = Math.max(0.1, 1.6 * Math.max(box.width * frame.aspect, box.height));
        const style = {
          width: inPercent(frame.aspect / side),
          left: inPercent(0.5 - (box.x * frame.aspect) / side),
          top: inPercent(0.5 - box.y / side),
        };
        return (
          <li key={i}>
            <div class="close-up" aria-hidden>
              <Boxes {...{ review, picture, style }} frame={{ ...frame, boxes: [box] }} />
            </div>
            {captionOf(box, review)}
          </li>
        );
      })}
    </ul>
  );
}

function Frames(props: Props & { frames: Frame[]; size: "medium" | "large" }) {
  const { review, picture, size } = props;
  const caption = (frame: Frame, isEnlarged: boolean) => {
    const of = (verdict: Box["verdict"]) => frame.boxes.filter((box) => box.verdict === verdict);
    const mistakes = [...of("missed"), ...of("false")];
    const boxes = isEnlarged ? [...mistakes, ...of("found")] : mistakes.slice(0, closeUpsInGrid);
    return (
      <>
        {(isEnlarged || size === "large") && <CloseUps {...{ review, picture, frame, boxes }} />}
        <strong>
          {of("found").length} found, {of("missed").length} missed, {of("false").length} false
        </strong>
      </>
    );
  };
  return (
    <Pictures
      size={size}
      examples={props.frames}
      draw={(frame) => <Boxes {...{ review, picture, frame }} />}
      caption={caption}
    />
  );
}

function claimOf({ fault, labelled, found }: Suspect, { classes }: Review): string {
  const [own = "", other = ""] = [labelled, found].map((box) => classes[box?.class ?? -1]?.name);
  return {
    missing: `No label on this ${other}?`,
    misplaced: `Is the label ${own} misplaced?`,
    wrong_class: `Is this ${own} a ${other}?`,
    unconfirmed: `Is there a ${own} at all?`,
  }[fault];
}

/** One frame may hold several suspects, so each picture goes by its rank. */
function Suspects(props: Props & { suspects: Suspect[] }) {
  const { review, suspects } = props;
  const picture = (rank: number) => props.picture(suspects[rank]?.index ?? 0);
  const frames = suspects.map((suspect, rank) => {
    const boxes: Box[] = [];
    if (suspect.labelled) boxes.push({ ...suspect.labelled, score: null, verdict: "label" });
    if (suspect.found) boxes.push({ ...suspect.found, verdict: "model" });
    return { ...suspect, index: rank, boxes };
  });
  return (
    <Pictures
      name="suspect"
      size="large"
      examples={frames}
      draw={(frame) => <Boxes {...{ review, picture, frame }} />}
      caption={(frame) => (
        <>
          <CloseUps {...{ review, picture, frame }} boxes={frame.boxes} />
          <strong>
            {frame.index + 1}. {claimOf(frame, review)}
          </strong>
        </>
      )}
    />
  );
}

function Legend() {
  return (
    <p class="hint verdicts">
      Validation frames. A click enlarges one.
      <span class="found">found</span> <span class="missed">missed</span>{" "}
      <span class="false">false</span>
    </p>
  );
}

export function Sample(props: Props) {
  return (
    <>
      <Legend />
      <Frames {...props} frames={props.review.sample} size="medium" />
    </>
  );
}

export function Classes({ review }: Props) {
  return <ClassTable classes={review.classes} />;
}

/** With only the boxes that are `shown`, and the most mistakes among those first. */
function narrowed(frames: Frame[], shown: (box: Box) => boolean): Frame[] {
  const mistakesIn = (frame: Frame) => frame.boxes.filter(isMistake).length;
  return frames
    .map((frame) => ({ ...frame, boxes: frame.boxes.filter(shown) }))
    .filter((frame) => mistakesIn(frame) > 0)
    .sort((a, b) => mistakesIn(b) - mistakesIn(a));
}

export function View(props: Props) {
  const { classes, confusions, frames } = props.review;
  const { query } = useAddress();
  const [chosen, pair] = [query.get("class") ?? "", query.get("pair") ?? ""];
  const narrowTo = (changes: Record<string, string>) => {
    location.hash = withQuery({ class: "", pair: "", offset: "", ...changes });
  };
  const shown = narrowed(frames.pictures, (box) =>
    pair
      ? pairText({ truth: box.lies_on ?? -1, guess: box.class }) === pair
      : chosen === "" || String(box.class) === chosen,
  );
  const [truth, guess] = pair.split("-").map((index) => classes[Number(index)]?.name);
  const tools = (
    <span class="row">
      <select
        aria-label="Class"
        value={chosen}
        onChange={(event) => {
          narrowTo({ class: event.currentTarget.value });
        }}
      >
        <option value="">All classes</option>
        {classes.map(({ name }, index) => (
          <option key={name} value={index}>
            {name}
          </option>
        ))}
      </select>
      <Count of={shown} />
    </span>
  );
  return (
    <div class="cards uneven">
      <Card heading="Classes">
        <ClassTable
          classes={classes}
          more={{
            Found: (one) => figure(one.found),
            Missed: (one) => figure(one.missed),
            False: (one) => figure(one.false),
            AP50: (one) => figure(one.ap50, 3),
            Threshold: (one) => figure(one.threshold, 3),
          }}
        />
      </Card>
      <Card heading="Most frequent confusions">
        <Confusions
          classes={classes}
          pairs={confusions}
          chosen={pair}
          choose={(one) => {
            narrowTo({ pair: pairText(one) === pair ? "" : pairText(one) });
          }}
        />
      </Card>
      {props.individual !== undefined && (
        <SuspectLabels
          individual={props.individual}
          show={(suspects) => <Suspects {...props} suspects={suspects} />}
        />
      )}
      <Card
        heading={pair ? `${truth ?? ""} taken for ${guess ?? ""}` : "Worst frames"}
        tools={tools}
        wide
      >
        <Legend />
        {shown.length === 0 && (
          <Empty>
            {frames.pictures.length === 0
              ? "It gets every frame right."
              : "No frame has such a mistake."}
          </Empty>
        )}
        <Frames {...props} frames={shown} size="large" />
      </Card>
    </div>
  );
}
