// Calls to the producer: the polling that keeps pages live, and the one way to send a change.
import { useEffect, useRef, useState } from "preact/hooks";

/** The server refused. `field` names the part of the request that was at fault. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

const giveUpMs = 15_000;

export const isLab = "lab" in document.body.dataset;
/** Which of a lab's studies this page shows. */
export const studyName = isLab ? new URLSearchParams(location.search).get("study") : null;

export const studyPath = (name: string) => `/studies/${encodeURIComponent(name)}`;

/** A path is the study's own, unless it begins with a slash. */
export function urlOf(path: string): string {
  return path.startsWith("/")
    ? `v1${path}`
    : `v1${studyName === null ? "" : studyPath(studyName)}/${path}`;
}

async function call(path: string, init?: RequestInit): Promise<string> {
  const response = await fetch(urlOf(path), { signal: AbortSignal.timeout(giveUpMs), ...init });
  // The token has changed, and the same address now gives the login page.
  if (response.status === 401) location.reload();
  const text = await response.text();
  if (response.ok) return text;
  const problem = JSON.parse(text) as { detail: string; field?: string };
  throw new Refusal(problem.detail, problem.field);
}

/** For what may take minutes, such as an upload. */
export async function post<Data>(path: string, body: object): Promise<Data> {
  const init = {
    method: "POST",
    body: body instanceof Blob ? body : JSON.stringify(body),
    signal: null,
  };
  return JSON.parse(await call(path, init)) as Data;
}

const news = new EventTarget();

/** Has every live view catch up at once. */
export function refreshAll() {
  news.dispatchEvent(new Event("refresh"));
}

export type Send = (method: string, path: string, body?: unknown) => Promise<string>;

/** `run` does nothing while an earlier change is under way, and keeps why the last one failed. */
export function useChange() {
  const isBusy = useRef(false);
  const [state, setState] = useState<{ busy?: true; failure?: Refusal }>({});
  const run = async (change: (send: Send) => Promise<unknown>) => {
    if (isBusy.current) return;
    isBusy.current = true;
    setState({ busy: true });
    try {
      await change((method, path, body) => call(path, { method, body: JSON.stringify(body) }));
      setState({});
    } catch (error) {
      const silence = new Refusal("The producer did not answer, so this may not have been done.");
      setState({ failure: error instanceof Refusal ? error : silence });
    }
    isBusy.current = false;
    refreshAll();
  };
  return { ...state, run };
}

export interface Live<Data> {
  data?: Data;
  refusal?: string;
  /** When the last answer came, if a later request has failed or is late. Null if none came. */
  silentSince?: Date | null;
}

const lateMs = 4000;

/** A view whose answers are all slow asks less often, so that it takes little from the search. */
function pauseAfter(durations: number[]): number {
  return durations.length < 3 ? 0 : Math.min(40 * Math.min(...durations.slice(-3)), 10_000);
}

/**
 * Polls `path`. Its data stays while the producer is away. The data of another path stays only until
 * this one has its answer or has failed. With `always`, neither slow answers nor a hidden page
 * slow it down.
 */
export function useLive<Data>(path: string, periodMs = 1500, always = false): Live<Data> {
  const [live, setLive] = useState<Live<Data>>({});
  useEffect(() => {
    let timer: number | undefined;
    let latest = 0;
    let last: { text: string; data: Data; time: Date } | undefined;
    let isShown = false;
    let durations: number[] = [];

    const show = (turn: number, state: Live<Data>) => {
      if (turn !== latest) return;
      isShown = Object.keys(state).join() === "data";
      setLive(state);
    };
    const ask = async (turn: number) => {
      const silence = () => {
        show(turn, { data: last?.data, silentSince: last?.time ?? null });
      };
      const late = setTimeout(silence, lateMs);
      const start = performance.now();
      try {
        const text = await call(path);
        durations = [...durations.slice(-2), performance.now() - start];
        const isNew = text !== last?.text;
        last = {
          text,
          data: last && !isNew ? last.data : (JSON.parse(text) as Data),
          time: new Date(),
        };
        if (isNew || !isShown) show(turn, { data: last.data });
      } catch (error) {
        if (error instanceof Refusal) show(turn, { refusal: error.message });
        else silence();
      }
      clearTimeout(late);
    };
    const poll = async () => {
      const turn = ++latest;
      clearTimeout(timer);
      if (always || !document.hidden || !isShown) await ask(turn);
      if (turn !== latest) return;
      const pause = Math.max(periodMs, always ? 0 : pauseAfter(durations));
      timer = window.setTimeout(() => void poll(), isShown ? pause : Math.min(pause, 2000));
    };
    const refresh = () => {
      isShown = false;
      void poll();
    };
    refresh();
    news.addEventListener("refresh", refresh);
    return () => {
      latest = -1;
      clearTimeout(timer);
      news.removeEventListener("refresh", refresh);
    };
  }, [path, periodMs, always]);
  return live;
}
