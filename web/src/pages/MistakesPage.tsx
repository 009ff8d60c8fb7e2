import { urlOf, useLive } from "../api";
import { Empty, IndividualLink, Missing } from "../parts/basics";
import type { Study } from "../types";
import { reviewViews } from "../views";

function Review({ id }: { id: number }) {
  const live = useLive<{ kind: string }>(`individuals/${id}/review?limit=1e9`, 600_000);
  const review = live.data;
  if (!review) return <Missing live={live} />;
  const View = reviewViews.get(review.kind)?.View;
  if (!View) return <Empty>There is no view for a review of the kind {review.kind}.</Empty>;
  return <View review={review} picture={(index) => urlOf(`examples/${index}?individual=${id}`)} />;
}

export function MistakesPage({ study, id }: { study: Study; id?: string }) {
  const chosen = id === undefined ? study.best?.id : Number(id);
  return (
    <>
      <h1>What it gets wrong</h1>
      {chosen === undefined ? (
        <Empty>This page fills once the first individual is trained.</Empty>
      ) : (
        <>
          <p class="story">
            Individual <IndividualLink id={chosen} />
            {chosen === study.best?.id && ", the best so far,"} on the validation split.
          </p>
          <Review key={chosen} id={chosen} />
        </>
      )}
    </>
  );
}
