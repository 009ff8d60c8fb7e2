// Problems and algorithms declare their views by name. Each is the file of that name under
// `views/`, which the build finds by itself.
import type { FunctionComponent } from "preact";
import type { Population } from "./types";

/** A file in `views/individual/` exports a `heading` and a `View` with these properties. */
export interface IndividualViewProps<Data> {
  data: Data;
  /** The parameters that `data` was asked for with, and a way to ask with others. */
  query: Record<string, number>;
  ask: (query: Record<string, number>) => void;
}

/**
 * A file in `views/review/` exports a `View` with these, for the Mistakes page. For the Study page
 * it may export a `Sample` of pictures and a table of `Classes`, whose review has short lists.
 */
export interface ReviewProps<Data> {
  review: Data;
  /** The address of an example's picture. */
  picture: (index: number) => string;
  /** The id of the individual, on the Mistakes page. */
  individual?: number;
}

/** A file in `views/populations/` exports a `View` with these. */
export interface PopulationsViewProps {
  populations: Population[];
}

interface ViewFile<Props> {
  heading?: string;
  View: FunctionComponent<Props>;
  Sample?: FunctionComponent<Props>;
  Classes?: FunctionComponent<Props>;
}

function byName<Props>(files: Record<string, unknown>): Map<string, ViewFile<Props>> {
  return new Map(
    Object.entries(files).map(([path, file]) => [
      path.slice(path.lastIndexOf("/") + 1, -".tsx".length),
      file as ViewFile<Props>,
    ]),
  );
}

export const individualViews = byName<IndividualViewProps<unknown>>(
  import.meta.glob("./views/individual/*.tsx", { eager: true }),
);
export const reviewViews = byName<ReviewProps<unknown>>(
  import.meta.glob("./views/review/*.tsx", { eager: true }),
);
export const populationsViews = byName<PopulationsViewProps>(
  import.meta.glob("./views/populations/*.tsx", { eager: true }),
);
