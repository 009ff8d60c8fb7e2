// The hooks that keep pages up to date.
import { useEffect, useState } from "preact/hooks";
import { call, ProxyError, Refusal } from "./api";

type News =
  | "refresh" // Every live view is to catch up at once.
  | "answer" // The producer has answered.
  | "change" // The user has begun a change.
  | "state"; // The study's state is another.
const news = new EventTarget();

export function announce(kind: News) {
  news.dispatchEvent(new Event(kind));
}

/** Gives a function that ends the listening. */
export function listen(kind: News, listener: () => void) {
  news.addEventListener(kind, listener);
  return () => {
    news.removeEventListener(kind, listener);
  };
}

export interface Live<Data> {
  data?: Data;
  refusal?: string;
  /** When the last answer came, if a later request has failed or is late. Null if none came. */
  silentSince?: Date | null;
  /** What a proxy says in place of the producer, as a sentence. */
  proxySays?: string;
}

const lateMs = 4000;

/** A view whose answers are all slow asks less often, so that it takes little from the search. */
function pauseAfter(durations: number[]): number {
  return durations.length < 3 ? 0 : Math.min(40 * Math.min(...durations.slice(-3)), 10_000);
}

interface Polling<Data> {
  /** Neither slow answers nor a hidden page slow it down. */
  always?: boolean;
  /** Ends the polling. */
  isFinal?: (data: Data) => boolean;
}

/**
 * Polls `path`, unless it is null. Its data stays while the producer is away. The data of another
 * path stays only until this one has its answer or has failed.
 */
export function useLive<Data>(
  path: string | null,
  periodMs = 1500,
  { always = false, isFinal }: Polling<Data> = {},
): Live<Data> {
  const [live, setLive] = useState<Live<Data>>({});
  useEffect(() => {
    if (path === null) return;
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
      const silence = (proxySays?: string) => {
        show(turn, { data: last?.data, silentSince: last?.time ?? null, proxySays });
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
        announce("answer");
      } catch (error) {
        if (error instanceof Refusal) show(turn, { refusal: error.message });
        else silence(error instanceof ProxyError ? error.message : undefined);
      }
      clearTimeout(late);
    };
    const isOver = () => isShown && last !== undefined && isFinal?.(last.data) === true;
    const poll = async () => {
      const turn = ++latest;
      clearTimeout(timer);
      if (always || !document.hidden || !isShown) await ask(turn);
      if (turn !== latest || isOver()) return;
      const pause = Math.max(periodMs, always ? 0 : pauseAfter(durations));
      timer = window.setTimeout(() => void poll(), isShown ? pause : Math.min(pause, 2000));
    };
    const refresh = () => {
      if (isOver()) return;
      isShown = false;
      void poll();
    };
    refresh();
    const stopListening = listen("refresh", refresh);
    return () => {
      latest = -1;
      clearTimeout(timer);
      stopListening();
    };
  }, [path, periodMs, always]);
  return live;
}

export interface Loaded<Data> extends Live<Data> {
  /** `data` and any refusal are still those of an earlier key. */
  isStale: boolean;
  cause?: Refusal;
}

/**
 * Loads what never changes for one `key`, once that has stood for `delayMs`, and tries until the
 * server answers. For a key of null it has nothing.
 */
export function useLoaded<Data>(key: string | null, load: () => Promise<Data>, delayMs = 0) {
  const [state, setState] = useState<Omit<Loaded<Data>, "isStale"> & { key?: string }>({});
  useEffect(() => {
    if (key === null) {
      setState({});
      return;
    }
    let isWanted = true;
    const attempt = async () => {
      try {
        const data = await load();
        if (isWanted) setState({ key, data });
      } catch (error) {
        if (!isWanted) return;
        if (error instanceof Refusal) {
          setState({ key, refusal: error.message, cause: error });
          return;
        }
        const proxySays = error instanceof ProxyError ? error.message : undefined;
        setState((old) => ({ ...old, silentSince: null, proxySays }));
        timer = setTimeout(() => void attempt(), 3000);
      }
    };
    let timer = setTimeout(() => void attempt(), delayMs);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  const loaded: Loaded<Data> =
    key === null ? { isStale: false } : { ...state, isStale: state.key !== key };
  return loaded;
}
