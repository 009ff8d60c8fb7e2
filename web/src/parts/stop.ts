// The fields of a form for stop conditions.
import type { Setting } from "../types";

/** `role` is the one whose fitness counts, if the study has several. */
export function stopSettings(role?: string): Setting[] {
  const whose = role ? `The ${role}'s. ` : "";
  return [
    { name: "minutes", type: "real", default: "", help: "Of running time, in all." },
    { name: "evaluations", type: "integer", default: "", help: "Failed ones count too." },
    { name: "fitness", type: "real", default: "", help: `${whose}Stop at this or better.` },
  ];
}
