// Requests to the producer or the lab, and the ways in which they fail.
import { plainWords } from "./wording";

/** The server refused. `field` names the part of the request that was at fault. */
export class Refusal extends Error {
  constructor(
    readonly detail: string,
    readonly field?: string,
  ) {
    super(plainWords(detail));
  }
}

/** What came was no answer of brood's, but an error page of a proxy. */
export class ProxyError extends Error {}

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

function checked({ status, statusText }: Pick<Response, "status" | "statusText">, text: string) {
  // The token has changed, and the same address now gives the login page.
  if (status === 401) location.reload();
  if (status < 300) return text;
  let problem: { detail?: unknown; field?: string } | null = null;
  try {
    problem = JSON.parse(text) as { detail?: unknown; field?: string } | null;
  } catch {
    // It is HTML, then.
  }
  if (typeof problem?.detail === "string") throw new Refusal(problem.detail, problem.field);
  throw new ProxyError(`A proxy answered ${`${status} ${statusText}`.trim()}.`);
}

export async function call(path: string, init?: RequestInit): Promise<string> {
  const response = await fetch(urlOf(path), { signal: AbortSignal.timeout(giveUpMs), ...init });
  return checked(response, await response.text());
}

export async function get<Data>(path: string): Promise<Data> {
  return JSON.parse(await call(path)) as Data;
}

/** For a question whose answer may take minutes. */
export async function post<Data>(path: string, body: object): Promise<Data> {
  const init = { method: "POST", body: JSON.stringify(body), signal: null };
  return JSON.parse(await call(path, init)) as Data;
}

/** The same, for an answer that is a file. */
export async function postForFile(path: string, body: object): Promise<Blob> {
  const response = await fetch(urlOf(path), { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) checked(response, await response.text());
  return response.blob();
}

export type OnProgress = (sentShare: number) => void;

/** Not by `fetch`, which cannot tell how far an upload has come. */
export async function upload<Data>(path: string, file: Blob, onProgress: OnProgress) {
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => {
    onProgress(total > 0 ? loaded / total : 1);
  };
  await new Promise((resolve, reject) => {
    request.onload = resolve;
    request.onerror = () => {
      reject(new Refusal("the upload was cut off; the server is away, or the file is too large"));
    };
    request.open("POST", urlOf(path));
    request.send(file);
  });
  return JSON.parse(checked(request, request.responseText)) as Data;
}
