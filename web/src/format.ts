// Numbers, times and names as the pages show them.

/** By significant digits, where 0 means all whole ones. Making one takes far longer than using it. */
const formats = new Map<number, Intl.NumberFormat>();

export function figure(value: number | null | undefined, digits = 5): string {
  if (value === null || value === undefined) return "–";
  if (value !== 0 && Math.abs(value) < 1e-5) return value.toExponential(2);
  const exact = Number.isInteger(value) || Math.abs(value) >= 10 ** digits;
  const key = exact ? 0 : digits;
  const format =
    formats.get(key) ??
    new Intl.NumberFormat(
      "en",
      exact ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits },
    );
  formats.set(key, format);
  return format.format(value);
}

const exponents: Record<string, number> = { k: 3, K: 3, M: 6, B: 9, G: 9, T: 12 };

/**
 * Takes `12 500`, `2M`, and `0,5` as much of Europe types it. The comma in `12,500` may set off
 * decimals or thousands, so that text is read only where thousands are `likely`.
 */
export function numberIn(typed: string, thousands?: "likely"): number {
  const [, text = "", suffix = ""] = /^(.*?)\s*([kKMBGT]?)$/s.exec(typed.trim()) ?? [];
  const isAmbiguous = /^[+-]?[1-9]\d{0,2},\d{3}$/.test(text);
  if (text === "" || (isAmbiguous && (!thousands || suffix))) return NaN;
  const hasThousands = /^[+-]?[1-9]\d{0,2}([,\s_']\d{3})+(\.\d*)?$/.test(text);
  const digits = hasThousands ? text.replace(/[,\s_']/g, "") : text.replace(",", ".");
  return Number(suffix ? `${digits}e${exponents[suffix] ?? 0}` : digits);
}

export function percent(part: number | null, whole = 1): string {
  return part === null || whole === 0 ? "–" : `${figure((100 * part) / whole, 3)}%`;
}

/** In powers of 1,024, as memory and the server's limits are. */
export function byteSize(bytes: number): string {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log2(bytes) / 10)));
  return `${figure(bytes / 1024 ** power, 3)} ${["KB", "MB", "GB"][power - 1] ?? ""}`;
}

/** Never rounded, for a value that somebody is to set or check. */
export function exactValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(exactValue).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function exactValues(values: Record<string, unknown>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}: ${exactValue(value)}`)
    .join(", ");
}

export function duration(seconds: number): string {
  const whole = Math.round(Math.max(0, seconds));
  const two = (part: number) => String(Math.floor(part) % 60).padStart(2, "0");
  return whole < 3600
    ? `${Math.floor(whole / 60)}:${two(whole)}`
    : `${Math.floor(whole / 3600)}:${two(whole / 60)}:${two(whole)}`;
}

/** `max_members` becomes "Max members". */
export function title(name: string): string {
  const words = name
    .replaceAll("_", " ")
    .replace(/\bmacs\b/, "MACs")
    .replace(/\b(mse|ap50)\b/, (word) => word.toUpperCase());
  return name === "map50" ? "mAP50" : words.charAt(0).toUpperCase() + words.slice(1);
}

export function anyValue(value: unknown, digits = 4): string {
  if (typeof value === "number") return figure(value, digits);
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map((part) => anyValue(part, digits)).join(", ");
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  return Object.entries(value)
    .map(([key, part]) => `${key}: ${anyValue(part, digits)}`)
    .join(", ");
}
