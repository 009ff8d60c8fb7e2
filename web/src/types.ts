// What the REST API answers. The build generates these modules from docs/openapi.
import type { components as lab } from "openapi/lab";
import type { components as producer } from "openapi/producer";

type Producer = producer["schemas"];
export type Axes = Producer["Axes"];
export type Change = Producer["Change"];
export type Cluster = Producer["Cluster"];
export type Declarations = Producer["Declarations"];
export type EpisodeView = Producer["Episode"];
export type FailureGroups = Producer["FailureGroups"];
export type Individual = Producer["Individual"];
export type LabelCheck = Producer["LabelCheck"];
export type Layer = Producer["Layer"];
export type Member = Producer["Member"];
export type ModelFiles = Producer["ModelFiles"];
export type Page = Producer["Page"];
export type Parameter = Producer["Parameter"];
export type Parameters = Producer["Parameters"];
export type Population = Producer["Population"];
export type PopulationWithHistory = Producer["PopulationWithHistory"];
export type Progress = Producer["Progress"];
export type Recommendation = Producer["Recommendation"];
export type Report = Producer["Report"];
export type Role = Producer["Role"];
export type Row = Producer["Row"];
export type Setting = Producer["Setting"];
export type Trial = Producer["Trial"];
export type Trials = Producer["Trials"];
export type WholeStudy = Producer["Study"];
export type Worker = Cluster["workers"][number];

type Lab = lab["schemas"];
export type Audit = Lab["Audit"];
export type DataList = Lab["DataList"];
export type FittingAlgorithms = Lab["FittingAlgorithms"];
export type FittingProblems = Lab["FittingProblems"];
export type Kind = Lab["Kind"];
export type Kinds = Lab["Kinds"];
export type ListedStudy = Lab["ListedStudy"];
export type Prediction = Lab["Prediction"];
export type Upload = Lab["Upload"];

/** A study as one of its roles sees it; `parts/roles.tsx` makes it. */
export interface Study extends WholeStudy {
  /** The parameters that keep a query to those individuals whose fitness compares with `best`. */
  scope: Record<string, string>;
  /** The role whose fitness can stop the study, if there are several, and whether this is it. */
  target: { role?: string; best: Member | null; isThis: boolean };
}

/** Whether it is over as far as this page can act on it. It may still run elsewhere. */
export const hasEnded = ({ phase }: WholeStudy) => phase === "finished" || phase === "read_only";

export const isByHand = ({ display }: WholeStudy) => display.pages.includes("trials");
