import { useLive } from "../api";
import { figure } from "../format";
import { Card, Empty, IndividualLink, Missing } from "../parts/basics";
import { Chart, colours } from "../parts/Chart";
import { inRole, RoleSwitch } from "../parts/roles";
import type { CircleReview, ClassReview, Patches, Study } from "../types";

function Shown({ of }: { of: Patches<unknown> }) {
  return (
    <span class="hint">
      {of.total > of.patches.length ? `${of.patches.length} of ${figure(of.total)}` : of.total}
    </span>
  );
}

function Scored({
  heading,
  of,
  none,
}: {
  heading: string;
  of: ClassReview["missed"];
  none: string;
}) {
  return (
    <Card heading={heading} tools={<Shown of={of} />}>
      {of.total === 0 && <Empty>{none}</Empty>}
      <div class="patches">
        {of.patches.map((patch) => (
          <figure key={patch.index} title={patch.file}>
            <img src={`v1/examples/${patch.index}`} alt={patch.file} loading="lazy" />
            <figcaption>{patch.score.toFixed(3)}</figcaption>
          </figure>
        ))}
      </div>
    </Card>
  );
}

function Classes({ review }: { review: ClassReview }) {
  return (
    <div class="cards">
      <Scored heading="Balls that it misses" of={review.missed} none="It finds every ball." />
      <Scored
        heading="What it takes for a ball"
        of={review.false_finds}
        none="It finds no false ball."
      />
      <Card
        heading="Precision against recall"
        wide
        tools={
          <span class="hint">
            The patches above are at a threshold of {figure(review.threshold, 3)}
          </span>
        }
      >
        <Chart
          xLabel="Recall"
          x={review.curve.map((point) => point.recall)}
          series={[
            {
              label: "Precision",
              values: review.curve.map((point) => point.precision),
              colour: colours.main,
              style: "steps",
            },
          ]}
        />
      </Card>
    </div>
  );
}

function Circles({
  heading,
  review,
  of,
  role,
}: {
  heading: string;
  role: string;
  review: CircleReview;
  of: CircleReview["worst"];
}) {
  return (
    <Card
      heading={heading}
      tools={<span class="hint">Green is the label, amber the model; errors in pixels</span>}
    >
      <div class="patches">
        {of.patches.map(({ index, file, truth, guess, error }) => (
          <figure key={index} title={file}>
            <img src={`v1/examples/${index}?role=${role}`} alt={file} loading="lazy" />
            <svg viewBox={`0 0 ${review.width} ${review.height}`} aria-hidden="true">
              <circle cx={truth[0]} cy={truth[1]} r={truth[2]} stroke="#3ddc84" />
              <circle cx={guess[0]} cy={guess[1]} r={Math.max(0, guess[2])} stroke="#ffb13b" />
            </svg>
            <figcaption>{error.toFixed(2)}</figcaption>
          </figure>
        ))}
      </div>
    </Card>
  );
}

function Review({ id, inCascade }: { id: number; inCascade: boolean }) {
  const live = useLive<ClassReview | CircleReview>(`individuals/${id}/review`, 30_000);
  const review = live.data;
  if (!review) return <Missing live={live} />;
  if (review.kind === "classes") return <Classes review={review} />;
  const role = inCascade ? "positioner" : "";
  return (
    <div class="cards">
      <Circles heading="Furthest off" review={review} of={review.worst} role={role} />
      <Circles heading="Closest" review={review} of={review.best} role={role} />
    </div>
  );
}

export function MistakesPage(props: { study: Study; id?: string; role: string | null }) {
  const { id, role } = props;
  const study = inRole(props.study, role);
  const chosen = id === undefined ? study.best?.id : Number(id);
  return (
    <>
      <div class="row heading">
        <h1>What it gets wrong</h1>
        <RoleSwitch study={study} current={role} address={(name) => `#/mistakes?role=${name}`} />
      </div>
      {chosen === undefined ? (
        <Empty>This page fills once the first individual is trained.</Empty>
      ) : (
        <>
          <p class="story">
            Individual <IndividualLink id={chosen} />
            {chosen === study.best?.id && ", the best so far,"} on the validation patches.
          </p>
          <Review key={chosen} id={chosen} inCascade={study.roles.length > 0} />
        </>
      )}
    </>
  );
}
