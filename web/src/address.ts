// Every view is named by the part of the address after `#`.
import { useEffect, useState } from "preact/hooks";

export interface Address {
  path: string[];
  query: URLSearchParams;
}

function current(): Address {
  const [path = "", query] = location.hash.slice(1).split("?");
  return { path: path.split("/").filter(Boolean), query: new URLSearchParams(query) };
}

export function useAddress(): Address {
  const [address, setAddress] = useState(current);
  useEffect(() => {
    const update = () => {
      setAddress(current());
    };
    addEventListener("hashchange", update);
    return () => {
      removeEventListener("hashchange", update);
    };
  }, []);
  return address;
}

/** Another page begins at its top. A reloaded one returns to its place once it is long enough. */
export function useKeptScroll(page: string) {
  useEffect(() => {
    scrollTo(0, 0);
  }, [page]);
  useEffect(() => {
    const [address, place] = JSON.parse(sessionStorage.getItem("place") ?? "[]") as [
      string?,
      number?,
    ];
    addEventListener("pagehide", () => {
      sessionStorage.setItem("place", JSON.stringify([location.href, scrollY]));
    });
    if (address !== location.href || !place) return;
    const growing = new ResizeObserver(() => {
      scrollTo(0, place);
      if (scrollY >= place - 1) growing.disconnect();
    });
    growing.observe(document.body);
    for (const interruption of ["wheel", "pointerdown", "keydown", "hashchange"]) {
      addEventListener(interruption, () => {
        growing.disconnect();
      });
    }
  }, []);
}

/** The current address with some parameters changed. An empty value removes one. */
export function withQuery(changes: Record<string, string | number>): string {
  const { path, query } = current();
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") query.delete(name);
    else query.set(name, String(value));
  }
  return `#/${path.join("/")}${query.size > 0 ? "?" : ""}${query.toString()}`;
}
