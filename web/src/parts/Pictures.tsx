// Validation examples in a grid of several pages, for the views of a review. The page, and the
// picture that is enlarged, are in the address.
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { useAddress, withQuery } from "../address";
import { figure } from "../format";
import { Pager } from "./Pager";

export interface Example {
  index: number;
  file: string;
}
/** The most telling come first. */
export interface Examples<Details> {
  patches: (Example & Details)[];
}

export function Count({ of }: { of: unknown[] }) {
  return <span class="hint">{figure(of.length)}</span>;
}

function Enlarged(props: {
  heading: string;
  /** To the picture so many places on, or to none. */
  go: (step?: number) => void;
  children: ComponentChildren;
}) {
  const { go } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const button = (label: string, step?: number) => (
    <button
      onClick={() => {
        go(step);
      }}
    >
      {label}
    </button>
  );
  return (
    <dialog
      ref={dialog}
      class="enlarged"
      aria-label={props.heading}
      onClose={() => {
        go();
      }}
      onClick={({ target }) => {
        if (target === dialog.current) go();
      }}
      onKeyDown={({ key }) => {
        if (key === "ArrowLeft" || key === "ArrowRight") go(key === "ArrowLeft" ? -1 : 1);
      }}
    >
      <div>
        <div class="row heading">
          <span>{props.heading}</span>
          {button("Previous", -1)}
          {button("Next", 1)}
          {button("Close")}
        </div>
        {props.children}
      </div>
    </dialog>
  );
}

export function Pictures<One extends Example>(props: {
  /** Tells this list from others on its page. */
  name?: string;
  examples: One[];
  draw: (example: One) => ComponentChildren;
  caption: (example: One, isEnlarged: boolean) => ComponentChildren;
  size?: "medium" | "large";
}) {
  const { name = "offset", examples, draw, caption } = props;
  const { query } = useAddress();
  const grid = useRef<HTMLDivElement>(null);
  const limit = props.size === "large" ? 12 : 60;
  const total = examples.length;
  const pageOf = (place: number) =>
    limit * Math.floor(Math.max(0, Math.min(place, total - 1)) / limit);
  const offset = pageOf(Number(query.get(name)) || 0);

  const keyOf = (example?: One) => (example ? `${name}-${example.index}` : "");
  const place = examples.findIndex((example) => keyOf(example) === query.get("picture"));
  const enlarged = examples[place];
  const goFromEnlarged = (step?: number) => {
    const to = (place + (step ?? 0) + total) % total;
    location.replace(
      withQuery({ picture: step ? keyOf(examples[to]) : "", [name]: pageOf(to) || "" }),
    );
  };
  const turnTo = (to: number) => {
    location.hash = withQuery({ [name]: to || "" });
    grid.current?.closest("section")?.scrollIntoView();
  };
  return (
    <>
      <div ref={grid} class={`pictures ${props.size ?? ""}`}>
        {examples.slice(offset, offset + limit).map((example) => (
          <figure key={example.index}>
            <a href={withQuery({ picture: keyOf(example) })} aria-label={`Enlarge ${example.file}`}>
              {draw(example)}
            </a>
            <figcaption>
              {caption(example, false)}
              <div class="file">{example.file}</div>
            </figcaption>
          </figure>
        ))}
      </div>
      {total > limit && <Pager offset={offset} limit={limit} total={total} go={turnTo} />}
      {enlarged && (
        <Enlarged heading={enlarged.file} go={goFromEnlarged}>
          <figure key={enlarged.index}>
            {draw(enlarged)}
            <figcaption>{caption(enlarged, true)}</figcaption>
          </figure>
        </Enlarged>
      )}
    </>
  );
}

/** A small image, with any SVG that lies over it. */
export function Patch(props: { src: string; file: string; children?: ComponentChildren }) {
  return (
    <div class="patch">
      <img src={props.src} alt={props.file} loading="lazy" />
      {props.children}
    </div>
  );
}
