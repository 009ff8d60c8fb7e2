// What was typed for a new study. It is kept until the study has begun, so it can be changed.
import type { Edits } from "../parts/SettingsForm";

export interface Draft {
  data: string;
  problem?: string;
  from?: string;
  unlabelled?: string;
  edits: Edits;
}

const keyOf = (name: string) => `draft of ${name}`;

export function draftOf(name: string): Draft | null {
  return JSON.parse(localStorage.getItem(keyOf(name)) ?? "null") as Draft | null;
}

export function keepDraft(name: string, draft: Draft) {
  localStorage.setItem(keyOf(name), JSON.stringify(draft));
}

export function dropDraft(name: string) {
  localStorage.removeItem(keyOf(name));
}
