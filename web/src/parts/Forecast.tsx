// What a network forecasts for the validation files, against what came.
import { useState } from "preact/hooks";
import { useLive } from "../api";
import type { ForecastView } from "../types";
import { Missing } from "./basics";
import { Chart, colours } from "./Chart";

export function Forecast({ id }: { id: number }) {
  const [{ file, from }, choose] = useState({ file: 0, from: 0 });
  const live = useLive<ForecastView>(
    `individuals/${id}/forecast?file=${file}&from=${from}`,
    60_000,
  );
  const view = live.data;
  if (!view) return <Missing live={live} />;
  return (
    <div class="forecast">
      <div class="row">
        <select
          aria-label="Validation file"
          value={file}
          onChange={(event) => {
            choose({ file: Number(event.currentTarget.value), from: 0 });
          }}
        >
          {view.files.map((name, i) => (
            <option key={i} value={i}>
              {name}
            </option>
          ))}
        </select>
        <input
          type="range"
          aria-label="First row"
          max={view.total - view.rows.length}
          value={from}
          onChange={(event) => {
            choose({ file, from: event.currentTarget.valueAsNumber });
          }}
        />
      </div>
      {view.outputs.map(({ column, truth, forecast }) => (
        <Chart
          key={column}
          xLabel="Row"
          x={view.rows}
          series={[
            { label: column, values: truth, colour: colours.quiet },
            { label: "Forecast", values: forecast, colour: colours.main },
          ]}
        />
      ))}
    </div>
  );
}
