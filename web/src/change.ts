// The one way to send a change.
import { useEffect, useRef, useState } from "preact/hooks";
import { call, ProxyError, Refusal } from "./api";
import { announce, listen } from "./live";

export type Send = (method: string, path: string, body?: unknown) => Promise<string>;

const send: Send = (method, path, body) => call(path, { method, body: JSON.stringify(body) });

/** A note that nobody answered stays for so long at least, so that it can be read. */
const readingMs = 6000;

interface ChangeState {
  busy?: true;
  failure?: Refusal;
  unansweredAt?: number;
}

/**
 * `run` does nothing while an earlier change is under way. Why the last one failed is kept until
 * the user changes anything else, the study's state moves on, or a silent server answers again.
 */
export function useChange() {
  const isBusy = useRef(false);
  const [state, setState] = useState<ChangeState>({});
  const dismiss = () => {
    if (!isBusy.current) setState({});
  };
  useEffect(() => {
    if (!state.failure) return;
    const endings = [
      listen("change", dismiss),
      listen("state", dismiss),
      listen("answer", () => {
        if (performance.now() > (state.unansweredAt ?? Infinity) + readingMs) dismiss();
      }),
    ];
    return () => {
      for (const end of endings) end();
    };
  }, [state]);

  const run = async (change: (send: Send) => Promise<unknown>) => {
    if (isBusy.current) return;
    isBusy.current = true;
    announce("change");
    setState({ busy: true });
    try {
      await change(send);
      setState({});
    } catch (error) {
      const cause = error instanceof ProxyError ? error.message : "The producer did not answer.";
      setState(
        error instanceof Refusal
          ? { failure: error }
          : {
              failure: new Refusal(`${cause.slice(0, -1)}, so this may not have been done.`),
              unansweredAt: performance.now(),
            },
      );
    }
    isBusy.current = false;
    announce("refresh");
  };
  return { busy: state.busy, failure: state.failure, run, dismiss };
}

/** True for a while after `start`. */
export function useMoment(durationMs: number): [isOn: boolean, start: () => void] {
  const [count, setCount] = useState(0);
  useEffect(() => {
    if (count === 0) return;
    const timer = setTimeout(() => {
      setCount(0);
    }, durationMs);
    return () => {
      clearTimeout(timer);
    };
  }, [count]);
  const start = () => {
    setCount((old) => old + 1);
  };
  return [count > 0, start];
}

const doubleTapMs = 600;
let lastChangeAt = -Infinity;
listen("change", () => {
  lastChangeAt = performance.now();
});

/**
 * Whether a click now would be the second half of a double tap. The first half may have had its
 * answer already, and have moved another button under the finger.
 */
export const isTooSoon = () => performance.now() < lastChangeAt + doubleTapMs;

/** The same, for a button that shows it. */
export function useIsTooSoon(): boolean {
  const [, redraw] = useState({});
  const isNow = isTooSoon();
  useEffect(() => {
    const update = () => {
      redraw({});
    };
    const timer = isNow
      ? setTimeout(update, lastChangeAt + doubleTapMs - performance.now())
      : undefined;
    const stopListening = listen("change", update);
    return () => {
      clearTimeout(timer);
      stopListening();
    };
  });
  return isNow;
}
