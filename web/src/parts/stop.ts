// The fields of a form for stop conditions.
import type { Setting, Study } from "../types";

const steps: Setting = { name: "steps", type: "integer", default: "", help: "Of all episodes." };

/** A study that minimises has its target as a value, in its program's own sign. */
export function stopSettings(study?: Study): Setting[] {
  const whose = study?.target.role ? `The ${study.target.role}'s. ` : "";
  const target = study?.display.minimises && study.stop.fitness === null ? "value" : "fitness";
  return [
    { name: "minutes", type: "real", default: "", help: "Of running time, in all." },
    { name: "evaluations", type: "integer", default: "", help: "Failed ones count too." },
    ...(typeof study?.steps === "number" ? [steps] : []),
    { name: target, type: "real", default: "", help: `${whose}Stop at this or better.` },
  ];
}
