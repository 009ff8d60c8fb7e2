// One link for each target that a model can be exported for.
import { get, urlOf } from "../api";
import { useLoaded } from "../live";
import type { ModelFiles } from "../types";
import { Failure } from "./ChangeButton";

/** The format that most people come for. It stands first. */
const robotFormat = "c";

export const filesOf = (id: number) => get<ModelFiles>(`individuals/${id}/files`);

/** `stem` names the files, and the functions in C. */
export function DownloadLinks(props: { id: number; files: ModelFiles; stem: string }) {
  const { id, stem } = props;
  const downloads = props.files.downloads.toSorted(
    (a, b) => Number(b.format === robotFormat) - Number(a.format === robotFormat),
  );
  return (
    <>
      {downloads.map(({ format, format_name, name }, i) => {
        const file = stem + name.slice(name.lastIndexOf("."));
        const query = new URLSearchParams({ format, name: stem, file });
        return (
          <a
            key={format}
            class={i === 0 ? "button primary download" : "button download"}
            href={urlOf(`individuals/${id}/model?${query}`)}
            title={`Download ${file}`}
            download
          >
            {format === robotFormat ? `${format_name} for a robot` : format_name}
          </a>
        );
      })}
    </>
  );
}

export function Downloads({ id }: { id: number }) {
  const { data: files, refusal } = useLoaded(String(id), () => filesOf(id));
  if (!files) return <Failure message={refusal} />;
  return <DownloadLinks id={id} files={files} stem={`individual-${id}`} />;
}
