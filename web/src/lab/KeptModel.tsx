// A kept model under a name of the user's, and what it finds in a picture of theirs.
import { useState } from "preact/hooks";
import { post } from "../api";
import { Card, IndividualLink, Table } from "../parts/basics";
import { Downloads } from "../parts/Downloads";
import { FileDrop } from "../parts/FileDrop";
import type { Prediction } from "../types";

export function TryModel({ id }: { id: number }) {
  const [found, setFound] = useState<Prediction>();
  const predict = async (file: File) => {
    setFound(undefined);
    setFound(await post<Prediction>(`individuals/${id}/prediction`, file));
  };
  return (
    <>
      <FileDrop
        label="Drop a picture here to see what it finds"
        waiting="Waiting for a worker…"
        take={predict}
      />
      {found && (
        <img
          class="picture"
          src={`data:image/png;base64,${found.png}`}
          alt="The picture, with what was found"
        />
      )}
      {found?.rows.length === 0 && <p>It finds nothing there.</p>}
      {found && found.rows.length > 0 && (
        <Table
          label="What it finds"
          head={found.columns.map((name) => (
            <th key={name}>{name}</th>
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

export function BestModel({ id }: { id: number }) {
  const [stem, setStem] = useState("ball");
  return (
    <Card heading="The best model" tools={<IndividualLink id={id} />} wide>
      <div class="row">
        <label>
          File name{" "}
          <input
            value={stem}
            size={10}
            onInput={(event) => {
              setStem(event.currentTarget.value);
            }}
          />
        </label>
        <Downloads id={id} stem={stem} />
      </div>
      <TryModel id={id} />
    </Card>
  );
}
