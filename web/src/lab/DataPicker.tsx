// Chooses data below the server's root, or uploads some.
import { useState } from "preact/hooks";
import { post, useLive } from "../api";
import { Missing } from "../parts/basics";
import { ChangeButton } from "../parts/ChangeButton";
import { FileDrop } from "../parts/FileDrop";
import type { DataList, Upload } from "../types";

export function DataPicker({ choose }: { choose: (data: string) => void }) {
  const [folder, setFolder] = useState("");
  const live = useLive<DataList>(`/data?${new URLSearchParams({ data: folder })}`, 10_000);
  const upload = async (file: File) => {
    choose((await post<Upload>(`/uploads?${new URLSearchParams({ file: file.name })}`, file)).data);
  };
  return (
    <>
      <FileDrop
        label="Drop a zip or tar file of your data here"
        waiting="Uploading and unpacking…"
        take={upload}
      />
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
      <ul class="plain entries">
        {live.data?.entries.map(({ name, data, is_folder }) => (
          <li key={data} class="row heading">
            <span>
              {name}
              {is_folder && "/"}
            </span>
            {!folder && data !== name && (
              <ChangeButton
                danger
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
    </>
  );
}
