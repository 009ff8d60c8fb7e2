// Chooses data below the server's root, or uploads some.
import { useState } from "preact/hooks";
import { type OnProgress, upload } from "../api";
import { useLive } from "../live";
import { Missing } from "../parts/basics";
import { ChangeButton } from "../parts/ChangeButton";
import { FileDrop } from "../parts/FileDrop";
import { Pager } from "../parts/Pager";
import type { DataList, Upload } from "../types";

export function DataPicker(props: { label?: string; choose: (data: string) => void }) {
  const { label = "Drop a zip or tar file of your data here", choose } = props;
  const [{ folder, offset }, setPlace] = useState({ folder: "", offset: 0 });
  const setFolder = (folder: string) => {
    setPlace({ folder, offset: 0 });
  };
  const query = new URLSearchParams({ data: folder, offset: String(offset) });
  const live = useLive<DataList>(`/data?${query}`, 10_000);
  const take = async (file: File, onProgress: OnProgress) => {
    const path = `/uploads?${new URLSearchParams({ file: file.name })}`;
    choose((await upload<Upload>(path, file, onProgress)).data);
  };
  return (
    <>
      <FileDrop label={label} waiting="Unpacking…" take={take} />
      {folder && (
        <p class="row">
          <button
            class="small"
            onClick={() => {
              setFolder(folder.split("/").slice(0, -1).join("/"));
            }}
          >
            Up
          </button>
          {folder}
        </p>
      )}
      {!live.data && <Missing live={live} />}
      <ul key={`${folder} ${offset}`} class="plain entries">
        {live.data?.entries.map(({ name, data, is_folder }) => (
          <li key={data} class="row heading">
            <span>
              {name}
              {is_folder && "/"}
            </span>
            {!folder && data !== name && (
              <ChangeButton
                look="danger"
                change={async (send) =>
                  confirm(`Remove the upload ${name}?`) && send("DELETE", `/uploads/${name}`)
                }
              >
                Remove upload
              </ChangeButton>
            )}
            {is_folder && (
              <button
                aria-label={`Open ${name}`}
                onClick={() => {
                  setFolder(data);
                }}
              >
                Open
              </button>
            )}
            <button
              aria-label={`Use ${name}`}
              onClick={() => {
                choose(data);
              }}
            >
              Use
            </button>
          </li>
        ))}
      </ul>
      {live.data && live.data.total > live.data.limit && (
        <Pager
          {...live.data}
          go={(offset) => {
            setPlace({ folder, offset });
          }}
        />
      )}
    </>
  );
}
