// The small pieces that every page is made of.
import type { ComponentChildren } from "preact";
import { anyValue, title } from "../format";
import type { Live } from "../live";
import { asSentence } from "../wording";

interface Children {
  children: ComponentChildren;
}

export function Card(
  props: Children & { heading: string; tools?: ComponentChildren; wide?: boolean },
) {
  return (
    <section class={props.wide ? "card wide" : "card"}>
      <header>
        <h2>{props.heading}</h2>
        {props.tools}
      </header>
      {props.children}
    </section>
  );
}

export function Stat(
  props: Children & { label: string; note?: ComponentChildren; share?: number },
) {
  return (
    <div class="card stat">
      <span class="hint">{props.label}</span>
      <strong>{props.children}</strong>
      {props.share !== undefined && <progress value={props.share} aria-label={props.label} />}
      <span class="hint">{props.note}</span>
    </div>
  );
}

export function Empty({ children }: Children) {
  return <p class="empty">{children}</p>;
}

/** Stands in for data that has not come. */
export function Missing({ live }: { live: Omit<Live<unknown>, "data"> }) {
  const { refusal, silentSince, proxySays = "" } = live;
  if (refusal) return <Empty>{asSentence(refusal)}</Empty>;
  if (silentSince === undefined) return <Empty>Loading…</Empty>;
  return <Empty>The producer has not answered. {proxySays}</Empty>;
}

export function IndividualLink({ id }: { id: number }) {
  return <a href={`#/individuals/${id}`}>#{id}</a>;
}

export function Facts({ values }: { values: Record<string, unknown> }) {
  return (
    <dl class="facts">
      {Object.entries(values).map(([name, value]) => (
        <div key={name}>
          <dt>{title(name)}</dt>
          <dd>{anyValue(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

export function NumberHeads({ names }: { names: string[] }) {
  return (
    <>
      {names.map((name) => (
        <th key={name} class="number">
          {name}
        </th>
      ))}
    </>
  );
}

export function NumberCells({ texts }: { texts: string[] }) {
  return (
    <>
      {texts.map((text, i) => (
        <td key={i} class="number">
          {text}
        </td>
      ))}
    </>
  );
}

/** A table that scrolls sideways on a narrow screen, by keyboard too. */
export function Table({
  label,
  head,
  children,
}: Children & { label: string; head: ComponentChildren }) {
  return (
    <div class="scroll" role="region" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>{head}</tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
