import { useEffect } from "preact/hooks";
import { withQuery } from "../address";
import { get, urlOf } from "../api";
import { useLoaded } from "../live";
import { Empty, IndividualLink, Missing } from "../parts/basics";
import type { Study } from "../types";
import { reviewViews } from "../views";

function Review({ id }: { id: number }) {
  const loaded = useLoaded(String(id), () =>
    get<{ kind: string }>(`individuals/${id}/review?limit=1e9`),
  );
  const review = loaded.data;
  if (!review) return <Missing live={loaded} />;
  const View = reviewViews.get(review.kind)?.View;
  if (!View) return <Empty>There is no view for a review of the kind {review.kind}.</Empty>;
  return (
    <View
      review={review}
      individual={id}
      picture={(index) => urlOf(`examples/${index}?individual=${id}`)}
    />
  );
}

export function MistakesPage(props: { study: Study; id?: string; query: URLSearchParams }) {
  const best = props.study.best?.id;
  const named = props.id ?? props.query.get("model");
  const chosen = named === null ? best : Number(named);
  // The address keeps the model, so that a new best does not take the page from under the user.
  useEffect(() => {
    if (named === null && best !== undefined) location.replace(withQuery({ model: best }));
  }, [named, best]);
  return (
    <>
      <h1>What it gets wrong</h1>
      {chosen === undefined ? (
        <Empty>This page fills once the first individual is trained.</Empty>
      ) : (
        <>
          <p class="story">
            Individual <IndividualLink id={chosen} />
            {chosen === best && ", the best so far,"} on the validation split.{" "}
            {props.id === undefined && best !== undefined && chosen !== best && (
              <a href={withQuery({ model: best, picture: "" })}>
                Show #{best}, which is now the best.
              </a>
            )}
          </p>
          <Review key={chosen} id={chosen} />
        </>
      )}
    </>
  );
}
