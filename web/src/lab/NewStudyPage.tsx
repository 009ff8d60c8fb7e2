import { useEffect, useId, useRef, useState } from "preact/hooks";
import { get, Refusal, studyPath } from "../api";
import type { Send } from "../change";
import { type Loaded, useLoaded } from "../live";
import { Card, Empty, Missing } from "../parts/basics";
import { type Changes, fieldOf, Fields, FormFrame, useForm } from "../parts/SettingsForm";
import type { Audit, Kinds, ListedStudy, Study } from "../types";
import { asSentence, plainWords } from "../wording";
import { DataPicker } from "./DataPicker";
import { type Draft, draftOf, dropDraft, keepDraft } from "./draft";
import { studyLink } from "./links";
import { fieldsFor, type Offers, useOffers } from "./offers";
import { UnlabelledChoice } from "./UnlabelledChoice";

function AuditCard({ audit }: { audit: Loaded<Audit> }) {
  const { data, isStale } = audit;
  if (!data && !isStale) return null;
  return (
    <Card
      heading="What brood finds in the data"
      tools={isStale && data && <span class="hint">Reading it again…</span>}
    >
      {data ? (
        <div class={isStale ? "stale" : undefined}>
          <pre>{plainWords(data.text)}</pre>
          {data.contact_sheet && (
            <img
              class="picture"
              src={`data:image/png;base64,${data.contact_sheet}`}
              alt="A contact sheet of the data"
            />
          )}
          <p class="hint">{data.legend}</p>
        </div>
      ) : (
        <Empty>Reading the data… {audit.proxySays}</Empty>
      )}
    </Card>
  );
}

function ProblemChoice(props: {
  offers: Offers;
  isChosen: boolean;
  disabled: boolean;
  choose: (problem?: string) => void;
}) {
  const { kind, problems } = props.offers;
  const id = useId();
  return (
    <div class="field problem">
      <label for={id}>Problem</label>
      <select
        id={id}
        value={kind?.name ?? ""}
        disabled={props.disabled}
        onChange={(event) => {
          props.choose(event.currentTarget.value || undefined);
        }}
      >
        <option value="">Whichever suits the data</option>
        {problems.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <p class="hint">
        {kind && !props.isChosen && "Suggested for this data. "}
        {kind?.help}
      </p>
    </div>
  );
}

/**
 * Some settings can be judged only by the data, so this waits until the study has loaded that. A
 * study that fails there is removed, and its cause is thrown. False if the user has left meanwhile.
 */
async function awaitLoading(send: Send, name: string, hasLeft: () => boolean): Promise<boolean> {
  while (!hasLeft()) {
    const { state, problem, failure = "" } = await get<ListedStudy>(studyPath(name));
    if (state === "failed" && !problem) {
      await send("DELETE", studyPath(name));
      throw new Refusal(failure);
    }
    if (state !== "loading") return true;
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
  return false;
}

function NewStudy(props: { kinds: Kinds; draft: Draft; earlier?: Study; replaces?: string }) {
  const { draft, earlier } = props;
  const [data, setData] = useState(draft.data);
  const [unlabelled, setUnlabelled] = useState(draft.unlabelled);
  const [chosen, setChosen] = useState(draft.problem ?? earlier?.problem.name);
  const [madeUp] = useState(`study-${new Date().toISOString().slice(5, 19).replace(/\D/g, "")}`);
  const [loading, setLoading] = useState<string>();
  const replaced = useRef(props.replaces);
  const hasLeft = useRef(false);
  useEffect(() => () => (hasLeft.current = true), []);

  const form = useForm(draft.edits);
  const { edits } = form;
  const offers = useOffers({ problems: props.kinds.problems, data, chosen, edits, earlier });
  const { kind, problem, audit } = offers;
  const takesData = kind?.takes_data !== false;
  const { main, folded } = fieldsFor(offers, edits, Boolean(earlier && data));
  const settings = [...main, ...folded];
  const values: Changes = {
    ...Object.fromEntries(settings.map((setting) => [setting.name, setting.default])),
    ...earlier?.problem,
    name: madeUp,
  };
  useEffect(form.dismiss, [data, chosen]);

  const start = async (send: Send, changes: Changes) => {
    if (offers.isUndecided) throw new Refusal("the data is still being read");
    if (!problem)
      throw new Refusal(`choose ${data ? "a problem" : "data, or a problem that takes none"}`);
    const { minutes, evaluations, algorithm, keep_data, by_hand, ...rest } = {
      ...values,
      ...changes,
    };
    const name = rest.name as string;
    const study = {
      problem,
      algorithm: algorithm === "usual" ? null : algorithm,
      stop: { minutes, evaluations },
      data: takesData && data ? data : null,
      unlabelled: kind?.takes_unlabelled ? unlabelled : null,
      from: earlier?.name,
      keep_data,
      by_hand,
    };
    if (replaced.current) await send("DELETE", studyPath(replaced.current));
    replaced.current = undefined;
    await send("POST", "/studies", { name, study });
    keepDraft(name, {
      data,
      unlabelled,
      problem: chosen,
      from: earlier?.name,
      edits: { ...edits, name },
    });
    setLoading(name);
    if (await awaitLoading(send, name, () => hasLeft.current)) {
      dropDraft(name);
      location.href = studyLink(name);
    }
  };

  const auditFault = audit.isStale ? undefined : audit.cause;
  const refusal = form.failure ?? auditFault;
  const blamesFolded = folded.some(({ name }) => name === fieldOf(refusal, settings));
  const fields = { form, values, blamed: fieldOf(refusal, settings), refusal };
  const otherData = (
    <button
      onClick={() => {
        setData("");
      }}
    >
      Other data
    </button>
  );
  const ofEarlier = earlier && (
    <span class="hint">With none chosen, it has that of {earlier.name}</span>
  );
  return (
    <>
      <h1>New study{earlier && ` from ${earlier.name}`}</h1>
      {takesData && (
        <Card
          heading={data ? `Data: ${data.replace(/^upload:/, "")}` : "Data"}
          tools={data ? otherData : ofEarlier}
        >
          {!data && <DataPicker choose={setData} />}
          {auditFault && !fieldOf(auditFault, settings) && (
            <pre class="error" role="alert">
              {asSentence(auditFault.message)}
            </pre>
          )}
        </Card>
      )}
      {kind?.takes_unlabelled && (data || earlier) && (
        <UnlabelledChoice chosen={unlabelled} choose={setUnlabelled} />
      )}
      <Card heading="What to search for">
        <FormFrame
          {...{ form, settings }}
          action="Start"
          send={() => {
            setLoading(undefined);
            form.save(settings, start);
          }}
          besideButton={
            form.busy &&
            loading && (
              <span class="hint">
                Loading the data… <a href={studyLink(loading)}>Go to the study now.</a>
              </span>
            )
          }
          belowButton={
            <details
              class="more"
              ref={(fold) => {
                if (blamesFolded) fold?.setAttribute("open", "");
              }}
            >
              <summary>More settings</summary>
              <Fields {...fields} settings={folded} />
            </details>
          }
        >
          <ProblemChoice
            offers={offers}
            isChosen={Boolean(chosen)}
            disabled={Boolean(earlier)}
            choose={setChosen}
          />
          <Fields {...fields} settings={main} />
        </FormFrame>
      </Card>
      <AuditCard audit={audit} />
    </>
  );
}

export function NewStudyPage({ query }: { query: URLSearchParams }) {
  const again = query.get("again") ?? "";
  const draft: Draft = draftOf(again) ?? {
    data: "",
    // Checked frames of a video are too few to train on by themselves.
    edits: query.has("unlabelled") ? { keep_data: "yes" } : {},
    from: query.get("from") ?? undefined,
    unlabelled: query.get("unlabelled") ?? undefined,
  };
  const loaded = useLoaded(query.toString(), async () => ({
    kinds: await get<Kinds>("/problems"),
    earlier: draft.from ? await get<Study>(`${studyPath(draft.from)}/study`) : undefined,
    // An old link must not remove a study that has begun since.
    replaces: await get<ListedStudy[]>("/studies").then(
      (all) =>
        all.find((one) => one.name === again && one.state === "failed" && !one.problem)?.name,
    ),
  }));
  if (!loaded.data || loaded.isStale) return <Missing live={loaded} />;
  return <NewStudy {...loaded.data} draft={draft} />;
}
