// What the form for a new study offers, given the user's choices so far.
import { useRef } from "preact/hooks";
import { post } from "../api";
import { useLoaded } from "../live";
import { type Changes, changesIn, type Edits } from "../parts/SettingsForm";
import type { Audit, FittingAlgorithms, FittingProblems, Kind, Setting, Study } from "../types";

const typingMs = 400;

/** Asks again whenever `body` has changed, and the typing has paused. With none it asks nothing. */
function useAnswer<Data>(path: string, body: object | null) {
  return useLoaded(body && JSON.stringify(body), () => post<Data>(path, body ?? {}), typingMs);
}

interface Choices {
  problems: Kind[];
  data: string;
  /** The problem, unless the data is to decide. */
  chosen?: string;
  edits: Edits;
  earlier?: Study;
}

export function useOffers({ problems, data, chosen, edits, earlier }: Choices) {
  const suggestion = useAnswer<Audit>("/audits", data && !chosen ? { data } : null);
  const kind = problems.find(({ name }) => name === (chosen ?? suggestion.data?.problem));
  const problemWith = (changes: Changes) => ({ ...earlier?.problem, ...changes, name: kind?.name });
  const problem = kind ? problemWith(changesIn(edits, kind.settings)) : null;

  // No audit depends on the limit on cost, and reading the data again may take long.
  const isCost = ({ name, type }: Setting) => name === kind?.main_setting && type === "integer";
  const read = changesIn(edits, kind?.settings.filter((setting) => !isCost(setting)) ?? []);
  const readsData = data !== "" && kind?.takes_data !== false;
  const isOwn = readsData && (chosen !== undefined || Object.keys(read).length > 0);
  const own = useAnswer<Audit>("/audits", isOwn ? { data, problem: problemWith(read) } : null);
  const audit = isOwn ? own : suggestion;

  // This reads the data once for each problem, so it waits for the first audit.
  const audited = useRef("");
  if (readsData && !audit.isStale) audited.current = data;
  const wantsFitting = readsData && !earlier && audited.current === data;
  const fitting = useAnswer<FittingProblems>("/fitting/problems", wantsFitting ? { data } : null);
  const fits = ({ name, takes_data }: Kind) =>
    fitting.data?.problems.length === 0 ? takes_data : fitting.data?.problems.includes(name);

  return {
    kind,
    problem,
    audit,
    isUndecided: suggestion.isStale,
    problems: problems.filter((one) => !readsData || one === kind || fits(one)),
    algorithms: useAnswer<FittingAlgorithms>("/fitting/algorithms", problem && { problem }).data,
  };
}
export type Offers = ReturnType<typeof useOffers>;

/** The fields that stand in the open, and those that are folded away. */
export function fieldsFor({ kind, algorithms }: Offers, edits: Edits, mixesData: boolean) {
  // While a mistyped setting keeps the server from saying what fits, the user's choices stay.
  const takesTrials = algorithms?.takes_trials ?? edits.by_hand === "yes";
  const offered = algorithms?.algorithms ?? (edits.algorithm ? [edits.algorithm] : []);
  const isByHand = takesTrials && edits.by_hand === "yes";

  const name: Setting = {
    name: "name",
    type: "text",
    default: "",
    help: "Letters, digits and dashes.",
  };
  const minutes: Setting = {
    name: "minutes",
    type: "real",
    default: isByHand ? null : 10,
    help: "It can be extended later.",
  };
  const evaluations: Setting = {
    name: "evaluations",
    type: "integer",
    default: isByHand ? 80 : null,
    help: isByHand ? "How many trials you have time for." : "Empty for no limit.",
  };
  const algorithm: Setting = {
    name: "algorithm",
    type: "choice",
    default: "usual",
    choices: [...new Set(["usual", ...offered])],
    help: algorithms ? `The usual one is ${algorithms.usual}.` : "",
  };
  const flag = (name: string, help: string): Setting => ({
    name,
    type: "flag",
    default: false,
    help,
  });

  const own = kind?.settings ?? [];
  // Whether its results vary, and which way is better, matter to every study of trials.
  const isMain = ({ name, type }: Setting) =>
    name === kind?.main_setting || (takesTrials && (type === "flag" || type === "choice"));
  const main = [isByHand ? evaluations : minutes, ...own.filter(isMain), name];
  // A table of settings comes first, as the other fields follow from it.
  main.sort((a, b) => Number(b.type === "object") - Number(a.type === "object"));
  if (takesTrials) main.push(flag("by_hand", "You run each trial, and enter its result."));
  if (mixesData) main.push(flag("keep_data", "Train on the earlier study's data too."));
  const folded = [
    isByHand ? minutes : evaluations,
    algorithm,
    ...own.filter((one) => !isMain(one)),
  ];
  return { main, folded };
}
