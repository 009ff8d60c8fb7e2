// The frame around every page.
import { render } from "preact";
import { useEffect } from "preact/hooks";
import { type Address, useAddress } from "./address";
import { ClusterPage } from "./pages/ClusterPage";
import { IndividualPage } from "./pages/IndividualPage";
import { IndividualsPage } from "./pages/IndividualsPage";
import { MistakesPage } from "./pages/MistakesPage";
import { ParametersPage } from "./pages/ParametersPage";
import { PopulationsPage } from "./pages/PopulationsPage";
import { StudyPage } from "./pages/StudyPage";
import { TrialsPage } from "./pages/TrialsPage";
import { Empty, Missing } from "./parts/basics";
import { narrowed, RoleSwitch } from "./parts/roles";
import { StateBanner, StateWord, useStudyState } from "./state";
import "./styles/base.css";
import "./styles/drawings.css";
import type { Study } from "./types";

interface Section {
  path: string;
  label: string;
  /** Only for a study that declares it. */
  optional?: true;
  comparesFitness?: true;
}

const sections: Section[] = [
  { path: "", label: "Study", comparesFitness: true },
  { path: "trials", label: "Trials", optional: true },
  { path: "populations", label: "Populations" },
  { path: "individuals", label: "Individuals", comparesFitness: true },
  { path: "parameters", label: "Parameters", optional: true },
  { path: "mistakes", label: "Mistakes", optional: true, comparesFitness: true },
  { path: "cluster", label: "Cluster" },
];

function comparesFitness({ path: [name = "", id] }: Address): boolean {
  return !id && sections.some((section) => section.path === name && section.comparesFitness);
}

function Page({ study, address: { path, query } }: { study: Study; address: Address }) {
  const [section = "", id] = path;
  switch (section) {
    case "":
      return <StudyPage study={study} query={query} />;
    case "trials":
      return <TrialsPage study={study} />;
    case "populations":
      return <PopulationsPage study={study} id={id} />;
    case "individuals":
      return id ? (
        <IndividualPage key={id} study={study} id={id} />
      ) : (
        <IndividualsPage study={study} query={query} />
      );
    case "parameters":
      return <ParametersPage study={study} query={query} />;
    case "mistakes":
      return <MistakesPage study={study} id={id} />;
    case "cluster":
      return <ClusterPage study={study} />;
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
  const state = useStudyState();
  const { study } = state;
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
          {sections
            .filter(({ path, optional }) => !optional || study?.display.pages.includes(path))
            .map(({ path, label }) => (
              <a
                key={path}
                href={`#/${path}`}
                aria-current={(address.path[0] ?? "") === path ? "page" : undefined}
              >
                {label}
              </a>
            ))}
        </nav>
        <StateWord {...state} />
        <button onClick={switchTheme} aria-label="Switch between light and dark">
          ◐
        </button>
      </header>
      <main class={state.name}>
        <StateBanner state={state} isFront={address.path.length === 0} />
        {study && comparesFitness(address) && <RoleSwitch study={study} address={address} />}
        {study ? (
          <Page study={narrowed(study, address.query)} address={address} />
        ) : (
          <Missing live={state} />
        )}
      </main>
    </>
  );
}

applyTheme();
render(<App />, document.body.appendChild(document.createElement("div")));
