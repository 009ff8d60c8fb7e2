// A line chart, on uPlot.
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { compact, duration, figure } from "../format";

/** Mid tones, which stand out on light and on dark. */
export const colours = { main: "#2a9d8f", second: "#e0922a", quiet: "#8a94a0" };

export interface Series {
  label: string;
  values: (number | null)[];
  colour: string;
  style?: "steps" | "dots" | "marks" | "area";
}

interface Props {
  xLabel: string;
  x: number[];
  series: Series[];
  /** Values below it are cut off, so that a few poor ones do not flatten the rest. */
  floor?: number;
  /** The values are counts. */
  whole?: boolean;
  /** The horizontal axis is a user's parameter. */
  scatter?: { text: (x: number) => string; whole: boolean };
}

const wholeSteps = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7].flatMap((power) => [
  power,
  2 * power,
  5 * power,
]);
const timeSteps = [1, 2, 5, 10, 15, 30]
  .flatMap((step) => [step, 60 * step, 3600 * step])
  .sort((a, b) => a - b);

function styleOf({ label, colour, style }: Series): uPlot.Series {
  const common = {
    label,
    stroke: colour,
    width: 2,
    spanGaps: true,
    value: (_: uPlot, value: number | null) => figure(value),
  };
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
  return {
    ...common,
    points: { show: false },
    paths: uPlot.paths.stepped?.({ align: 1 }),
    fill: style === "area" ? `${colour}44` : undefined,
  };
}

function optionsFor(props: { current: Props }, width: number): uPlot.Options {
  const { xLabel, series, whole, scatter } = props.current;
  const grid = { stroke: "#8a94a026", width: 1 };
  const axis = { stroke: "#7d8792", grid, ticks: grid };
  const xText = scatter?.text ?? { Time: duration, Row: String }[xLabel];
  const xSteps = scatter
    ? scatter.whole && wholeSteps
    : {
        Time: [...timeSteps, 360_000, 3_600_000],
        Epoch: wholeSteps,
        Row: wholeSteps,
        Evaluations: wholeSteps,
      }[xLabel];
  return {
    width,
    height: 240,
    cursor: { y: false, drag: { x: false, y: false } },
    scales: {
      x: {
        time: false,
        range: (_, low, high) => {
          const margin = low < high ? (high - low) / 20 : 1;
          if (scatter) return [low - margin, high + margin];
          return low < high ? [low, high] : [Math.max(0, low - 1), high + 1];
        },
      },
      y: {
        range: (_, low, high) =>
          whole
            ? [0, Math.max(1, high) * 1.1]
            : uPlot.rangeNum(Math.max(low, props.current.floor ?? low), high, 0.08, true),
      },
    },
    axes: [
      {
        ...axis,
        size: 32,
        space: 64,
        ...(xSteps && { incrs: xSteps }),
        values: (_, ticks) => ticks.map(xText ?? compact),
      },
      {
        ...axis,
        size: 76,
        ...(whole && { incrs: wholeSteps }),
        values: (_, ticks) => ticks.map(compact),
      },
    ],
    series: [
      {
        label: xLabel,
        value: (_, value: number | null) =>
          xText && value !== null ? xText(value) : figure(value),
      },
      ...series.map(styleOf),
    ],
  };
}

export function Chart(props: Props) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const latest = useRef(props);
  latest.current = props;
  const data = (): uPlot.AlignedData => [
    latest.current.x,
    ...latest.current.series.map((series) => series.values),
  ];

  useEffect(() => {
    const element = box.current;
    if (!element) return;
    const chart = new uPlot(optionsFor(latest, element.clientWidth), data(), element);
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
  }, [props.xLabel]);
  useEffect(() => plot.current?.setData(data()));

  const description = `${props.series.map((series) => series.label).join(", ")} against ${props.xLabel}`;
  return <div ref={box} class="chart" role="img" aria-label={description} />;
}
