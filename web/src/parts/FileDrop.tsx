// Takes one file, dropped or chosen, and says why if what is done with it fails.
import { useChange } from "../api";
import { Failure } from "./ChangeButton";

export function FileDrop(props: {
  label: string;
  waiting: string;
  take: (file: File) => Promise<unknown>;
}) {
  const { run, busy, failure } = useChange();
  const take = (file?: File) => {
    if (file) void run(() => props.take(file));
  };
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
        {busy ? props.waiting : props.label}
        <input
          type="file"
          disabled={busy}
          onChange={({ currentTarget: input }) => {
            take(input.files?.[0]);
            input.value = "";
          }}
        />
      </label>
      <Failure message={failure?.message} />
    </>
  );
}
