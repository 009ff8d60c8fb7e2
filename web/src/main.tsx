// The frame around every page.
import { type ComponentChildren, render } from "preact";
import { useEffect } from "preact/hooks";
import { type Address, useAddress, useKeptScroll } from "./address";
import { isLab, studyName } from "./api";
import { ComparePage } from "./lab/ComparePage";
import { labLink } from "./lab/links";
import { NewStudyPage } from "./lab/NewStudyPage";
import { StudiesPage } from "./lab/StudiesPage";
import { UnopenedStudy } from "./lab/StudyActions";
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
import { type State, StateBanner, StateWord, useStudyState } from "./state";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/drawings.css";
import { isByHand, type Study } from "./types";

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
    case "trials":
      return <TrialsPage study={study} query={query} />;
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
      return <MistakesPage study={study} id={id} query={query} />;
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

function Header({ children }: { children: ComponentChildren }) {
  return (
    <header class="top">
      <a class="brand" href={isLab ? labLink() : "#/"}>
        <img src="icon.svg" alt="" width="22" height="22" /> brood
      </a>
      {children}
      <button onClick={switchTheme} aria-label="Switch between light and dark">
        ◐
      </button>
    </header>
  );
}

function LabPages({ address: { path, query } }: { address: Address }) {
  const pages = new Map([
    ["new", NewStudyPage],
    ["compare", ComparePage],
  ]);
  const Shown = pages.get(path[0] ?? "") ?? StudiesPage;
  return (
    <>
      <Header>
        <nav aria-label="Sections">
          <a href="#/" aria-current={path.length === 0 ? "page" : undefined}>
            Studies
          </a>
        </nav>
      </Header>
      <main>
        <Shown query={query} />
      </main>
    </>
  );
}

function StudyContent({ state, address }: { state: State; address: Address }) {
  const { listed } = state;
  const isFront = address.path.length === 0;
  const banner = <StateBanner state={state} isFront={isFront} />;
  if (!state.study) {
    const isUnopened = listed && (!listed.problem || listed.failure || listed.state === "loading");
    return (
      <>
        {isUnopened ? <UnopenedStudy listed={listed} /> : <Missing live={state} />}
        {banner}
      </>
    );
  }
  const study = narrowed(state.study, address.query);
  const above = (
    <>
      {banner}
      {comparesFitness(address) && <RoleSwitch study={state.study} address={address} />}
    </>
  );
  return isFront ? (
    <StudyPage study={study} listed={listed} query={address.query}>
      {above}
    </StudyPage>
  ) : (
    <>
      {above}
      <Page study={study} address={address} />
    </>
  );
}

function StudyPages({ address }: { address: Address }) {
  const state = useStudyState();
  const { study } = state;
  useEffect(() => {
    document.title = study ? `${study.name} · brood` : "brood";
    if (study && isByHand(study) && location.hash === "") location.replace("#/trials");
  }, [study?.name]);
  return (
    <>
      <Header>
        <nav aria-label="Sections">
          {isLab && <a href={labLink()}>All studies</a>}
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
        <StateWord name={state.name} role="status" />
      </Header>
      <main class={state.name}>
        <StudyContent state={state} address={address} />
      </main>
    </>
  );
}

function App() {
  const address = useAddress();
  useKeptScroll(address.path.join("/"));
  // A link to a section of a study that names none means the one of `serve --study`.
  const isOfStudy =
    !isLab || studyName !== null || sections.some(({ path }) => path === address.path[0]);
  return isOfStudy ? <StudyPages address={address} /> : <LabPages address={address} />;
}

applyTheme();
render(<App />, document.body.appendChild(document.createElement("div")));
