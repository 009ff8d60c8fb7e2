// Takes one file, dropped or chosen, shows how far it is sent, and says why if that fails.
import { useState } from "preact/hooks";
import type { OnProgress } from "../api";
import { useChange } from "../change";
import { byteSize } from "../format";
import { Failure } from "./ChangeButton";

export function FileDrop(props: {
  label: string;
  /** What happens once all of it is sent. */
  waiting: string;
  take: (file: File, onProgress: OnProgress) => Promise<unknown>;
}) {
  const { run, busy, failure } = useChange();
  const [{ share, size }, setSent] = useState({ share: 0, size: 0 });
  const take = (file?: File) => {
    if (!file) return;
    const show = (share: number) => {
      setSent({ share, size: file.size });
    };
    void run(() => {
      show(0);
      return props.take(file, show);
    });
  };
  const doing =
    share < 1 ? `Uploading: ${Math.floor(100 * share)}% of ${byteSize(size)}` : props.waiting;
  return (
    <>
      <label
        class="drop"
        onDragOver={(event) => {
          event.preventDefault();
        }}
        onDrop={(event) => {
          event.preventDefault();
          take(event.dataTransfer?.files[0]);
        }}
      >
        {busy ? doing : props.label}
        <input
          type="file"
          disabled={busy}
          hidden={busy}
          onChange={({ currentTarget: input }) => {
            take(input.files?.[0]);
            input.value = "";
          }}
        />
        {busy && <progress value={share} aria-label="Upload" />}
      </label>
      <Failure message={failure?.message} />
    </>
  );
}
