// The frame around every page.
import { render } from "preact";
import { useEffect } from "preact/hooks";
import { type Address, useAddress } from "./address";
import { useLive } from "./api";
import { title } from "./format";
import { ClusterPage } from "./pages/ClusterPage";
import { IndividualPage } from "./pages/IndividualPage";
import { IndividualsPage } from "./pages/IndividualsPage";
import { MistakesPage } from "./pages/MistakesPage";
import { ParametersPage } from "./pages/ParametersPage";
import { PopulationsPage } from "./pages/PopulationsPage";
import { StudyPage } from "./pages/StudyPage";
import { Empty, Missing } from "./parts/basics";
import "./styles/base.css";
import "./styles/drawings.css";
import "./styles/series.css";
import type { Study } from "./types";

const sections = {
  "": "Study",
  populations: "Populations",
  individuals: "Individuals",
  parameters: "Parameters",
  mistakes: "Mistakes",
  cluster: "Cluster",
};

function Page({ study, address: { path, query } }: { study: Study; address: Address }) {
  const [section = "", id] = path;
  switch (section) {
    case "":
      return <StudyPage study={study} query={query} />;
    case "populations":
      return <PopulationsPage study={study} id={id} />;
    case "individuals":
      return id ? (
        <IndividualPage key={id} study={study} id={id} />
      ) : (
        <IndividualsPage study={study} query={query} />
      );
    case "parameters":
      return <ParametersPage study={study} />;
    case "mistakes":
      return <MistakesPage role={query.get("role")} study={study} id={id} />;
    case "cluster":
      return <ClusterPage running={study.state !== "read_only"} />;
    default:
      return (
        <Empty>
          There is no such page. <a href="#/">Go to the study.</a>
        </Empty>
      );
  }
}

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
}

function switchTheme() {
  const chosen = localStorage.getItem("theme");
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", isDark ? "light" : "dark");
  applyTheme();
}

function App() {
  const address = useAddress();
  const live = useLive<Study>("study", 1000);
  const study = live.data;
  const state = live.offline ? "offline" : study?.state;
  useEffect(() => {
    scrollTo(0, 0);
  }, [address.path.join("/")]);
  useEffect(() => {
    document.title = study ? `${study.name} · brood` : "brood";
  }, [study?.name]);
  return (
    <>
      <header class="top">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" width="22" height="22" /> brood
        </a>
        <nav aria-label="Sections">
          {Object.entries(sections)
            .filter(([path]) => path !== "mistakes" || study?.views.includes(path))
            .filter(([path]) => path !== "parameters" || study?.problem.parameters)
            .map(([path, label]) => (
              <a
                key={path}
                href={`#/${path}`}
                aria-current={(address.path[0] ?? "") === path ? "page" : undefined}
              >
                {label}
              </a>
            ))}
        </nav>
        <span class={`state ${state ?? ""}`} role="status">
          {state && title(state)}
        </span>
        <button onClick={switchTheme} aria-label="Switch between light and dark">
          ◐
        </button>
      </header>
      <main>
        {live.offline && (
          <p class="banner" role="alert">
            The producer does not answer. This page recovers by itself when it is back. If the
            search has ended, open it with <code>brood show</code>.
          </p>
        )}
        {study ? <Page study={study} address={address} /> : <Missing live={live} />}
      </main>
    </>
  );
}

applyTheme();
render(<App />, document.body.appendChild(document.createElement("div")));
