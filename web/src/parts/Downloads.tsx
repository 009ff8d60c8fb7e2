// A link for each file of each format that an individual's model can be exported in.
import { urlOf, useLive } from "../api";
import type { ModelFiles } from "../types";

export function Downloads({ id, stem = "" }: { id: number; stem?: string }) {
  const live = useLive<ModelFiles>(
    `individuals/${id}/files?${new URLSearchParams({ name: stem })}`,
    60_000,
  );
  if (live.refusal) return <span class="error">{live.refusal}</span>;
  return (
    <>
      {live.data?.files.map(({ format, format_name, name }, i) => {
        const kind = `${format_name} (${name.slice(name.lastIndexOf("."))})`;
        return (
          <a
            key={name}
            class={i === 0 ? "button primary" : "button"}
            href={urlOf(
              `individuals/${id}/model?${new URLSearchParams({ format, name: stem, file: name })}`,
            )}
            title={`Download ${kind}`}
            download
          >
            {i === 0 ? "Download model" : kind}
          </a>
        );
      })}
    </>
  );
}
