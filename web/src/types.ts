// What the REST API answers. docs/openapi/producer.yaml is the reference.

export type Value = string | number;
export type Settings = Record<string, Value>;

export interface Stop {
  minutes: number | null;
  evaluations: number | null;
  fitness: number | null;
}
export interface Member {
  id: number;
  fitness: number;
}
export interface Axes {
  quality: string;
  cost: string;
}

export interface Study {
  name: string;
  phase: "running" | "waiting" | "paused" | "finished" | "read_only";
  /** Why it waits or has finished. */
  reason: string | null;
  problem: Settings & { name: string };
  algorithm: Settings & { name: string };
  seed: number;
  notes: string[];
  axes: Axes | null;
  /** The parameters that keep a query to those individuals whose fitness compares with `best`. */
  scope: Record<string, string>;
  /** The role whose fitness can stop the study, if there are several, and whether this is it. */
  target: { role?: string; best: Member | null; isThis: boolean };
  display: {
    /** Those that not every study has. */
    pages: string[];
    individual_views: string[];
    populations_view: string | null;
    fitness_split: string | null;
    takes_pictures: boolean;
    origins: { name: string; story: string; to_parents: string }[];
  };
  evaluations: number;
  failed: number;
  in_flight: number;
  seconds: number;
  seconds_left: number | null;
  stop: Stop;
  best: Member | null;
}

export const hasEnded = ({ phase }: Study) => phase === "finished" || phase === "read_only";

export interface Report {
  text: string | null;
  show_command: string;
}

export interface FailureGroups {
  read: number;
  causes: number;
  groups: { cause: string; latest: number; count: number; workers: Record<string, number> }[];
}

export interface Setting {
  name: string;
  type: "integer" | "real" | "text" | "choice" | "flag" | "object" | "names";
  default: unknown;
  help: string;
  choices?: string[];
}
export interface Schema {
  population: Setting[];
}

export interface Row {
  id: number;
  evaluation: number;
  seconds: number;
  population: number | null;
  population_name: string | null;
  origin: string;
  fitness: number | null;
  quality: number | null;
  cost: number | null;
  kept: boolean;
  parents: number[];
  cause?: string;
}
export interface Page {
  total: number;
  offset: number;
  limit: number;
  axes: Axes | null;
  individuals: Row[];
}

export interface Layer {
  name: string;
  details: string;
  shape: [number, number, number];
  macs: number;
  weights: number;
}
export interface Change {
  gene: string;
  from?: unknown;
  to?: unknown;
}

export interface Individual extends Row {
  axes: Axes | null;
  is_best: boolean;
  genome: unknown;
  metrics: Record<string, unknown>;
  test: Record<string, unknown> | null;
  shortfall: string;
  curves: { loss: number[]; quality: (number | null)[] } | null;
  error: string | null;
  worker: string | null;
  layers: Layer[];
  changes: { parent: number; total: number; genes: Change[] }[];
  ancestors: Row[];
  children: Row[];
}

export interface ModelFile {
  format: string;
  format_name: string;
  name: string;
}

export interface Progress {
  improvements: Row[];
  front: Row[];
  sample: Record<"id" | "evaluation" | "seconds" | "fitness", number[]> &
    Record<"quality" | "cost", (number | null)[]>;
}

export interface Parameter {
  name: string;
  log: boolean;
  choices: unknown[];
  values: unknown[];
  /** These two come from a model of the trials, once there are enough. */
  importance?: number;
  band?: { value: unknown; mean: number; low: number; high: number }[];
}

export interface Trial {
  id: number;
  parameters: Record<string, unknown>;
  state?: "succeeded" | "failed" | "struck";
  metrics?: Record<string, unknown>;
}

export interface Recommendation {
  recommended:
    (Record<"expected" | "low" | "high" | "risk", number> & Pick<Trial, "parameters">) | null;
  objectives: string[];
  front: Trial[] | null;
}
export interface Parameters {
  id: number[];
  fitness: (number | null)[];
  parameters: Parameter[];
  offset: number;
  limit: number;
  total: number;
}

export interface Population {
  id: number;
  settings: Settings & { name: string };
  members: Member[];
}
export interface PopulationWithHistory extends Population {
  has_individuals: boolean;
  history: Record<"seconds" | "size" | "minimum" | "median" | "maximum", number>[];
}

export interface Worker {
  id: string;
  name: string;
  version: string;
  types: string[];
  slots: number;
  has: { cores?: number; memory_mb?: number; gpu?: boolean };
  finished: number;
  tasks_per_minute: number;
  yielding?: boolean;
  set_aside?: { types: string[]; cause: string }[];
  tasks: { id: string; type: string; running_s: number }[];
}
export interface Cluster {
  type: string;
  error: string | null;
  slots: number;
  busy: number;
  join_command: string;
  workers: Worker[];
  queues: {
    type: string;
    queued: number;
    running: number;
    unattended?: number;
    slots: number;
    waiting_because: string | null;
  }[];
  timeline: Record<"seconds" | "slots" | "busy", number>[];
}

/** A line of a lab's list. One that has not begun has only a name and a state. */
export interface Listed {
  name: string;
  state: "loading" | "running" | "paused" | "ended" | "failed";
  failure?: string;
  problem?: string;
  /** The same for studies of the same files. */
  data?: string;
  evaluations?: number;
  seconds?: number;
  seconds_left?: number | null;
  stop?: Stop;
  best?: Member | null;
}

export interface Kind {
  name: string;
  help: string;
  settings: Setting[];
  takes_data?: boolean;
}
