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

/**
 * Takes `12 500`, and `0,5` as much of Europe types it. The comma in `12,500` may set off decimals
 * or thousands, so that text is read only where a whole number is wanted.
 */
export function numberIn(typed: string, isWhole = false): number {
  const text = typed.trim();
  if (!isWhole && /^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) return NaN;
  const hasThousands = /^[+-]?[1-9]\d{0,2}([,\s_']\d{3})+(\.\d*)?$/.test(text);
  return Number(hasThousands ? text.replace(/[,\s_']/g, "") : text.replace(",", "."));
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

export function anyValue(value: unknown): string {
  if (typeof value === "number") return figure(value, 4);
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(anyValue).join(", ");
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  return Object.entries(value)
    .map(([key, part]) => `${key}: ${anyValue(part)}`)
    .join(", ");
}
