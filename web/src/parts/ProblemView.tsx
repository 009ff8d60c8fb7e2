// A card with one of the views that the problem has for an individual.
import { useState } from "preact/hooks";
import { title } from "../format";
import { useLive } from "../live";
import { individualViews } from "../views";
import { Card, Facts, Missing } from "./basics";

export function ProblemView({ id, name }: { id: number; name: string }) {
  const [query, ask] = useState<Record<string, number>>({});
  const parameters = new URLSearchParams({ name });
  for (const [key, value] of Object.entries(query)) parameters.set(key, String(value));
  const live = useLive<{ kind?: string }>(`individuals/${id}/view?${parameters}`, 60_000);
  const data = live.data;
  // Several problems may have a view of one name, such as a replay, each of its own `kind`.
  const file = individualViews.get(data?.kind ?? name);
  return (
    <Card heading={file?.heading ?? title(name)} wide>
      {!data && <Missing live={live} />}
      {data && (file ? <file.View data={data} query={query} ask={ask} /> : <Facts values={data} />)}
    </Card>
  );
}
