// Lines and dots against one axis, on uPlot.
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { duration, figure } from "../format";
import { type Range, roundNumbers, tickLabels, usualRange, widthOf } from "./axes";

/** Mid tones, which stand out on light and on dark. */
export const colours = { main: "#2a9d8f", second: "#e0922a", quiet: "#8a94a0", wrong: "#e5534b" };

export interface Series {
  label: string;
  /** A failure is -Infinity, and lies on the lower edge. */
  values: (number | null)[];
  colour: string;
  style?: "steps" | "dots" | "marks" | "area" | "curve" | "edge";
}

interface Props {
  xLabel: string;
  /** A list has the labels of the places 0, 1, 2 and so on. For "log", `x` has logarithms. */
  xKind?: "time" | "count" | "log" | string[];
  x: number[];
  series: Series[];
  /** Outliers lie on the edges, so that they do not flatten the rest. */
  pinsOutliers?: boolean;
  /** The values are counts. */
  whole?: boolean;
  /** In pixels. */
  height?: number;
}

const wholeSteps = roundNumbers(1, 1e12);
const timeSteps = [1, 2, 5, 10, 15, 30]
  .flatMap((step) => [step, 60 * step, 3600 * step])
  .sort((a, b) => a - b)
  .concat(360_000, 3_600_000);

function labelsOf({ xKind }: Props, ticks: number[]): string[] {
  if (Array.isArray(xKind)) return ticks.map((tick) => xKind[Math.round(tick)] ?? "");
  if (xKind === "time") return ticks.map(duration);
  return tickLabels(xKind === "log" ? ticks.map((tick) => 10 ** tick) : ticks);
}

/** What is drawn, and how many outliers that moves to an edge. */
function drawn({ series, pinsOutliers }: Props) {
  const finite = series
    .flatMap(({ values }) => values)
    .filter((value): value is number => Number.isFinite(value));
  const [low, high]: Range = pinsOutliers ? usualRange(finite) : [-Infinity, Infinity];
  const margin = (high - low) / 12 || 1;
  const placed = (value: number | null) => {
    if (value !== null && value < low) return low - margin;
    return value !== null && value > high ? high + margin : value;
  };
  return {
    columns: series.map(({ values }) => values.map(placed)),
    outliers: new Set(finite.filter((value) => value < low || value > high)).size,
  };
}

function styleOf({ label, colour, style }: Series): uPlot.Series {
  const common = { label, stroke: colour, width: 2, spanGaps: true };
  if (style === "dots" || style === "marks")
    return {
      ...common,
      width: 1,
      paths: () => null,
      points:
        style === "dots"
          ? { show: true, size: 4, width: 0, fill: `${colour}99` }
          : { show: true, size: 10, width: 0, fill: colour },
    };
  if (!style) return common;
  if (style === "curve") return { ...common, points: { show: false } };
  if (style === "edge") return { ...common, width: 1, dash: [4, 4], points: { show: false } };
  return {
    ...common,
    points: { show: false },
    paths: uPlot.paths.stepped?.({ align: 1 }),
    fill: style === "area" ? `${colour}44` : undefined,
  };
}

function horizontalAxis(props: Props): uPlot.Axis {
  const { xKind } = props;
  const labels = (ticks: number[]) => labelsOf(props, ticks);
  const axis: uPlot.Axis = { size: 32, values: (_, ticks) => labels(ticks) };
  if (Array.isArray(xKind)) return { ...axis, space: 1, splits: () => [...xKind.keys()] };
  return {
    ...axis,
    space: (_, __, low, high) =>
      Math.max(64, widthOf(labels([high - (high - low) / 5, high])) + 16),
    ...(xKind === "time" && { incrs: timeSteps }),
    ...(xKind === "count" && { incrs: wholeSteps }),
  };
}

function optionsFor(latest: { current: Props }, width: number): uPlot.Options {
  const props = latest.current;
  const { xKind, whole } = props;
  const grid = { stroke: "#8a94a026", width: 1 };
  const axis = { stroke: "#7d8792", grid, ticks: grid };
  const xRange = (low: number, high: number): Range => {
    if (Array.isArray(xKind)) return [-0.5, xKind.length - 0.5];
    if (low === high) return [low < 0 ? low - 1 : Math.max(0, low - 1), high + 1];
    const margin = xKind === "time" || xKind === "count" ? 0 : (high - low) / 30;
    return [low - margin, high + margin];
  };
  const legendOf = (_: uPlot, __: unknown, series: number, index: number | null) => {
    const value = latest.current.series[series - 1]?.values[index ?? -1];
    return value === -Infinity ? "failed" : figure(value);
  };
  const xLegend = (x: number) => {
    if (Array.isArray(xKind) || xKind === "time") return labelsOf(props, [x]).join();
    return figure(xKind === "log" ? 10 ** x : x);
  };
  return {
    width,
    height: props.height ?? 240,
    padding: [12, 32, 0, 0],
    cursor: { y: false, drag: { x: false, y: false } },
    scales: {
      x: { time: false, range: (_, low, high) => xRange(low, high) },
      y: {
        range: (_, low, high) => {
          if (whole) return [0, Math.max(1, high) * 1.1];
          const margin = (high - low) / 20 || Math.abs(high) / 10 || 1;
          return [low - margin, high + margin];
        },
      },
    },
    axes: [
      { ...axis, ...horizontalAxis(props) },
      {
        ...axis,
        size: (_, labels: string[] | null) => widthOf(labels ?? []) + 20,
        ...(whole && { incrs: wholeSteps }),
        values: (_, ticks) => tickLabels(ticks),
      },
    ],
    series: [
      { label: props.xLabel, value: (_, x: number | null) => (x === null ? "–" : xLegend(x)) },
      ...props.series.map((series) => ({ ...styleOf(series), value: legendOf })),
    ],
  };
}

export function Chart(props: Props) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const latest = useRef(props);
  latest.current = props;
  const { columns, outliers } = drawn(props);
  const data: uPlot.AlignedData = [props.x, ...columns];
  const description = `${props.series.map((series) => series.label).join(", ")} against ${props.xLabel}`;

  useEffect(() => {
    const element = box.current;
    if (!element) return;
    const chart = new uPlot(optionsFor(latest, element.clientWidth), data, element);
    plot.current = chart;
    const resizing = new ResizeObserver(() => {
      requestAnimationFrame(() => {
        chart.setSize({ width: element.clientWidth, height: chart.height });
      });
    });
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      chart.destroy();
    };
  }, [description]);
  useEffect(() => plot.current?.setData(data));

  return (
    <>
      <div ref={box} class="chart" role="img" aria-label={description} />
      {outliers > 0 && (
        <p class="hint">
          {outliers === 1 ? "One value is" : `${figure(outliers)} values are`} off the scale, and
          drawn at its edge.
        </p>
      )}
    </>
  );
}
