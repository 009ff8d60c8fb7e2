// From a video to frames with proposed boxes, and from the checked boxes to a new study.
import { useId, useState } from "preact/hooks";
import { type OnProgress, postForFile, studyPath, upload } from "../api";
import { Card } from "../parts/basics";
import { FileDrop } from "../parts/FileDrop";
import type { Upload } from "../types";
import { labLink } from "./links";

const formats = { cvat: "CVAT", "label-studio": "Label Studio", yolo: "YOLO", coco: "COCO" };

export function LabelVideo({ study }: { study: string }) {
  const [format, setFormat] = useState("cvat");
  const [count, setCount] = useState("40");
  const [proposed, setProposed] = useState<{ video: string; zip: string }>();
  const id = useId();
  const take = async (file: File, onProgress: OnProgress) => {
    if (proposed) URL.revokeObjectURL(proposed.zip);
    setProposed(undefined);
    const path = `/uploads?${new URLSearchParams({ file: file.name })}`;
    const { data } = await upload<Upload>(path, file, onProgress);
    const zip = await postForFile(`${studyPath(study)}/proposals`, {
      data,
      format,
      count: Number(count),
    });
    setProposed({ video: data, zip: URL.createObjectURL(zip) });
  };
  return (
    <Card heading="Improve it with a video" wide>
      <p class="hint">
        brood chooses the frames that are most worth labelling, and proposes their boxes. Check
        those in your labelling tool.
      </p>
      <div class="row">
        <label for={`${id}-count`}>Frames to choose</label>
        <input
          id={`${id}-count`}
          type="number"
          min={1}
          max={200}
          style={{ width: "6rem" }}
          value={count}
          onInput={(event) => {
            setCount(event.currentTarget.value);
          }}
        />
        <label for={`${id}-format`}>Labelling tool</label>
        <select
          id={`${id}-format`}
          value={format}
          onChange={(event) => {
            setFormat(event.currentTarget.value);
          }}
        >
          {Object.entries(formats).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      </div>
      <FileDrop label="Drop a video here" waiting="Choosing frames…" take={take} />
      {proposed && (
        <p class="row">
          <a class="button" href={proposed.zip} download="to-check.zip">
            Download the proposed labels
          </a>
          <a
            class="button"
            href={labLink(
              `new?${new URLSearchParams({ from: study, unlabelled: proposed.video })}`,
            )}
          >
            Start a study with the checked ones
          </a>
        </p>
      )}
    </Card>
  );
}
