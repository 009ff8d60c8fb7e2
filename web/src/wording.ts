// brood words its messages for a terminal. These functions put them for someone with a form.
import { byteSize, figure, title } from "./format.ts";

const settingOf = (flag: string) => flag.replaceAll("-", "_");
const label = (flag: string) => `“${title(settingOf(flag))}”`;

export function plainWords(text: string): string {
  return text
    .replace(/write \{.*"(\w+)": \[.* into a study file.*/g, (_, name: string) => {
      return `name them under ${label(name)}`;
    })
    .replace(/,? or in a study file/g, "")
    .replace(/pass --data\b/g, "choose some")
    .replace(/brood data lists/g, "the audit lists")
    .replace(
      /(?:pass|use|serves only) --([a-z][a-z-]+)[ =](-?\d+|[a-z]+_[a-z_]+|[a-z]+$)/g,
      (all, flag: string, value: string) =>
        all.startsWith("serves") ? `serves only a ${value}` : `set ${label(flag)} to ${value}`,
    )
    .replace(/\bpass (a smaller )?(?=--)/g, "set $1")
    .replace(/\bdrop (?=--)/g, "turn off ")
    .replace(/(?<=^|[\s(])--([a-z][a-z-]+)/g, (_, flag: string) => label(flag))
    .replace("this route takes bodies of", "the file is too large, as this server takes")
    .replace(/(?<=\d to \d+) bytes/g, " characters")
    .replace(/\b(\d{4,}) bytes/g, (_, bytes: string) => byteSize(Number(bytes)))
    .replace(/(?<=\b(?:to|needs) )\d{5,}(?![\w-]|\.\w)/g, (number) => figure(Number(number)));
}

export function asSentence(text: string): string {
  // A first word with a slash or a dot is a file's name, which keeps its case.
  const start = /^[a-z]+[ ,]/.test(text) ? text.charAt(0).toUpperCase() : text.charAt(0);
  return `${start}${text.slice(1)}${/[.!?…]$/.test(text) ? "" : "."}`;
}

/** The setting that a message begins with, or else gives the flag or the whole name of. */
export function settingBlamedBy(message: string, names: string[]): string | undefined {
  const clues = [
    /^(?:problem \w+: )?(\w+) (?:(?:is|must|may|names|needs) |")/.exec(message)?.[1],
    /^the (name) /.exec(message)?.[1],
    ...[...message.matchAll(/--([a-z-]+)|"(\w+)": \[|\b([a-z]+_[a-z_]+)\b/g)].map(
      ([, flag, key, name]) => settingOf(flag ?? key ?? name ?? ""),
    ),
  ];
  // An error in one of the `parameters` begins with "parameter".
  return clues.flatMap((clue) =>
    names.filter((name) => [clue, `${clue ?? ""}s`].includes(name)),
  )[0];
}
