// What a kept model finds in a picture of the user's.
import { useState } from "preact/hooks";
import { type OnProgress, upload } from "../api";
import { title } from "../format";
import { IndividualLink, Table } from "../parts/basics";
import { ChangeButton } from "../parts/ChangeButton";
import { FileDrop } from "../parts/FileDrop";
import type { Prediction } from "../types";

/** `id` may change as a search goes on, so a result names the model that gave it. */
export function TryModel({ id }: { id: number }) {
  const [found, setFound] = useState<Prediction & { id: number; file: File }>();
  const predict = async (file: File, onProgress: OnProgress) => {
    const prediction = await upload<Prediction>(`individuals/${id}/prediction`, file, onProgress);
    setFound({ ...prediction, id, file });
  };
  return (
    <>
      <FileDrop
        label="Drop a picture here to see what it finds"
        waiting="Waiting for a worker…"
        take={(file, onProgress) => {
          setFound(undefined);
          return predict(file, onProgress);
        }}
      />
      {found && (
        <>
          <div class="row">
            <span>
              What <IndividualLink id={found.id} />
              {found.id !== id && ", an earlier model,"} finds in {found.file.name}
              {found.rows.length === 0 && ": nothing"}
            </span>
            {found.id !== id && (
              <ChangeButton change={() => predict(found.file, () => undefined)}>
                Try #{id} on it
              </ChangeButton>
            )}
          </div>
          <img
            class="picture"
            src={`data:image/png;base64,${found.png}`}
            alt="The picture, with what was found"
          />
        </>
      )}
      {found && found.rows.length > 0 && (
        <Table
          label="What it finds"
          head={found.columns.map((name) => (
            <th key={name}>{title(name)}</th>
          ))}
        >
          {found.rows.map((row, i) => (
            <tr key={i}>
              {row.map((cell, j) => (
                <td key={j}>{cell}</td>
              ))}
            </tr>
          ))}
        </Table>
      )}
    </>
  );
}
