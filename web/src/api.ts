// Calls to the producer, and the polling that keeps pages live.
import { useEffect, useState } from "preact/hooks";

/** The server refused. `field` names the part of the request that was at fault. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

async function call(path: string, init?: RequestInit): Promise<string> {
  const response = await fetch(`v1/${path}`, init);
  // The token has changed, and the same address now gives the login page.
  if (response.status === 401) location.reload();
  const text = await response.text();
  if (response.ok) return text;
  const problem = JSON.parse(text) as { detail: string; field?: string };
  throw new Refusal(problem.detail, problem.field);
}

const changes = new EventTarget();

/** Changes something, and has every live view catch up at once. */
export async function send(method: string, path: string, body?: unknown): Promise<string> {
  const answer = await call(path, { method, body: JSON.stringify(body) });
  changes.dispatchEvent(new Event("change"));
  return answer;
}

export interface Live<Data> {
  data?: Data;
  refusal?: string;
  offline?: boolean;
}

/** A slow answer is asked for less often, so that watching takes little from the search. */
const idleFactor = 40;

/** Polls `path`. Data stays while the producer is away, and until a new query has its answer. */
export function useLive<Data>(path: string, periodMs = 1500): Live<Data> {
  const [live, setLive] = useState<Live<Data>>({});
  useEffect(() => {
    let timer: number | undefined;
    let latest = 0;
    let lastText: string | undefined;
    const poll = async () => {
      const turn = ++latest;
      const start = performance.now();
      clearTimeout(timer);
      try {
        const text = document.hidden && lastText ? lastText : await call(path);
        if (turn === latest && text !== lastText) setLive({ data: JSON.parse(text) as Data });
        lastText = text;
      } catch (error) {
        lastText = undefined;
        if (turn === latest)
          setLive((old) =>
            error instanceof Refusal
              ? { refusal: error.message }
              : { data: old.data, offline: true },
          );
      }
      if (turn !== latest) return;
      const pause = lastText ? Math.min(idleFactor * (performance.now() - start), 30_000) : 0;
      timer = window.setTimeout(refresh, Math.max(periodMs, pause));
    };
    const refresh = () => void poll();
    refresh();
    changes.addEventListener("change", refresh);
    return () => {
      latest = -1;
      clearTimeout(timer);
      changes.removeEventListener("change", refresh);
    };
  }, [path, periodMs]);
  return live;
}
