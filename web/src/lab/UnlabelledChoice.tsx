// The video or the frames without labels that a new study also learns from.
import { useState } from "preact/hooks";
import { Card } from "../parts/basics";
import { DataPicker } from "./DataPicker";

export function UnlabelledChoice(props: { chosen?: string; choose: (data?: string) => void }) {
  const { chosen, choose } = props;
  const [isOpen, setIsOpen] = useState(false);
  const tool = (
    <button
      onClick={() => {
        choose(undefined);
        setIsOpen(!chosen && !isOpen);
      }}
    >
      {chosen || isOpen ? "Do without" : "Add a video"}
    </button>
  );
  return (
    <Card heading={`Unlabelled frames: ${chosen?.replace(/^upload:/, "") ?? "none"}`} tools={tool}>
      {isOpen && !chosen && (
        <DataPicker label="Drop a video, or a zip file of frames, here" choose={choose} />
      )}
    </Card>
  );
}
