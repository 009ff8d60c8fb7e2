// A line for a terminal, with a button that copies it.
import { useRef } from "preact/hooks";
import { useMoment } from "../change";

export function Command({ text }: { text: string }) {
  const line = useRef<HTMLPreElement>(null);
  const [isCopied, noteCopy] = useMoment(3000);
  const copy = () => {
    if (line.current) getSelection()?.selectAllChildren(line.current);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- navigator.clipboard needs https.
    if (document.execCommand("copy")) noteCopy();
  };
  return (
    <div class="copyable">
      <pre ref={line} class="command">
        {text}
      </pre>
      <button onClick={copy}>{isCopied ? "Copied" : "Copy"}</button>
    </div>
  );
}
