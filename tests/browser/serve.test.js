// A lab's pages, from the address that `brood serve` prints.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { Lab } from "./lab.js";

const lab = new Lab();
const { page, errors, link, button, card, sees, stateIs, errorAt, width } = await lab.newVisitor();
afterEach(() => assert.deepEqual(errors.splice(0), []));
after(() => lab.close());

const flags = ["--port=0", "--data-root=.", "--workers=0", "--max-upload-mb=4"];
const url = await lab.start(["serve", "lab", ...flags]).url();
const open = (path) => page.goto(new URL(path, url).href);
const api = async (method, path, data) =>
  (await page.request.fetch(new URL(`v1/${path}`, url).href, { method, data })).json();
const field = (label) => page.getByLabel(label, { exact: true });
const optionsOf = (label) => field(label).locator("option").allTextContents();
const offers = (label, text) =>
  field(label).locator("option", { hasText: text }).waitFor({ state: "attached" });
const inLab = (...path) => join(lab.folder, ...path);

test("the printed address logs in, and a study that was stopped while loading resumes", async (t) => {
  const holder = spawn("python", [join(import.meta.dirname, "../system/slow_data.py"), lab.folder]);
  t.after(() => holder.kill());
  await once(holder.stdout, "data");
  await page.goto(url);
  await sees("There is no study yet");
  assert.doesNotMatch(page.url(), /token/);

  const problem = { name: "time_series", outputs: "y" };
  const study = { problem, data: "slow", stop: { evaluations: 1 } };
  await api("POST", "studies", { name: "slow", study });
  await link("slow").click();
  await button("Stop").click();
  await sees("slow was stopped while it was loading");
  assert.equal(await page.getByLabel("Evaluations").inputValue(), "1");
  holder.kill();
  await page.getByLabel("Evaluations").fill("2");
  await button("Resume").click();
  await sees("of 2");
});

test("the list says that a study waits for a worker", async () => {
  await link("All studies").click();
  await page.getByRole("row", { name: /slow.*Waiting as no worker offers/ }).waitFor();
  assert.equal((await api("GET", "studies/slow")).state, "running");
});

test("Pause stands beside Stop, and a resume at a limit that is reached is refused at its field", async () => {
  await link("slow").click();
  const [pause, stop] = [await button("Pause").boundingBox(), await button("Stop").boundingBox()];
  assert.ok(pause.y === stop.y && pause.y < 120);
  await button("Stop").click();
  await stateIs("Ended");
  await field("Minutes").fill("0");
  await button("Resume").click();
  assert.match(await errorAt("Minutes"), /^This is a limit that the study has reached/);
});

test("an upload shows its progress, and one that is too large says so in plain words", async () => {
  await lab.start(["render", "frames", "--problem=frame_detector", "--frames=15"]).finish();
  execFileSync("python", ["-m", "zipfile", "--create", "frames.zip", "frames"], {
    cwd: lab.folder,
  });
  await open("./#/new");
  const drop = page.getByLabel("Drop a zip");
  await drop.setInputFiles({
    name: "a.zip",
    mimeType: "application/zip",
    buffer: Buffer.alloc(5 << 20),
  });
  await sees("The file is too large, as this server takes up to 4 MB.");

  await field("Minutes").fill("3");
  const network = await page.context().newCDPSession(page);
  const conditions = { offline: false, latency: 0, downloadThroughput: -1 };
  await network.send("Network.emulateNetworkConditions", {
    ...conditions,
    uploadThroughput: 100_000,
  });
  await drop.setInputFiles(inLab("frames.zip"));
  await sees(/Uploading: [1-9]\d?% of/);
  await network.send("Network.emulateNetworkConditions", { ...conditions, uploadThroughput: -1 });
  await page.getByAltText("A contact sheet").waitFor();
});

test("the form asks for little, offers what fits, and its audit follows the settings", async () => {
  assert.deepEqual(await page.locator("form label:visible").allInnerTexts(), [
    "Problem",
    "Minutes",
    "Max MACs",
    "Name",
  ]);
  assert.ok((await button("Start").boundingBox()).y < 600);
  await offers("Problem", "ball_detector");
  assert.doesNotMatch((await optionsOf("Problem")).join(), /time_series|bitvector|price/);
  await offers("Algorithm", "tree_search");
  assert.deepEqual(await optionsOf("Algorithm"), ["usual", "sliding", "random", "tree_search"]);

  const audit = card("What brood finds in the data").locator("pre");
  await audit.getByText("robot").waitFor();
  await page.getByText("More settings").click();
  await field("Classes").fill("ball");
  await audit.getByText(/^ {2}robot/m).waitFor({ state: "detached" });
});

test("what was typed outlasts other data and another problem", async () => {
  await field("Max MACs").fill("9");
  await field("Name").fill("tiny");
  await field("Problem").selectOption("ball_detector");
  await button("Other data").click();
  await button("Use frames").click();
  await field("Problem").selectOption("frame_detector");
  const texts = ["Minutes", "Max MACs", "Name", "Classes"].map((label) =>
    field(label).inputValue(),
  );
  assert.deepEqual(await Promise.all(texts), ["3", "9", "tiny", "ball"]);
});

test("a form that only the data shows to be wrong is refused at its field, and leaves no study", async () => {
  await button("Start").click();
  assert.match(await errorAt("Max MACs"), /^This is 9, but the smallest network/);
  await field("Max MACs").fill("2M");
  await field("Classes").fill("goalie");
  await button("Start").click();
  await page.locator("[aria-busy=true]").waitFor({ state: "detached" });
  const error = await page.getByRole("alert").first().innerText();
  assert.match(error, /goalie/);
  assert.doesNotMatch(error, /--|brood-browser|brood data/);
  assert.deepEqual(
    (await api("GET", "studies")).map(({ name }) => name),
    ["slow"],
  );
  await page.setViewportSize({ width: 360, height: 700 });
  assert.equal(await width(), 360);
});

test("unlabelled frames in folders of recordings are not taken for classes", async () => {
  for (const split of ["train", "test"])
    cpSync(inLab("frames/images", split), inLab("recordings", `match-${split}`), {
      recursive: true,
    });
  await page.reload();
  await button("Use recordings").waitFor();
  assert.equal(await width(), 360);
  await button("Use recordings").click();
  await sees("These look like camera frames with no labels");
  assert.equal(await field("Problem").inputValue(), "");
  await offers("Problem", "image_classifier");
});

test("every entry of a large folder can be reached", async () => {
  mkdirSync(inLab("many"));
  for (let i = 1000; i < 1620; i++) lab.write(`many/${i}.csv`, "");
  await button("Other data").click();
  await button("Open many").click();
  await sees("1 to 500 of 620");
  await button("Next").click();
  await button("Use 1619.csv").click();
  assert.doesNotMatch(await page.getByRole("alert").innerText(), /--|brood-browser/);
});

test("a study by hand begins in the form, and its last trial is corrected after its end", async () => {
  await page.reload();
  await field("Problem").selectOption("command");
  await field("Parameters").fill('{"x": {"type": "real", "min": 0, "max": 1}}');
  await field("Noisy").selectOption("yes");
  await field("By hand").selectOption("yes");
  await field("Evaluations").fill("1");
  await button("Start").click();
  await button("Next trial").click();
  await field("value").fill("50");
  await button("Save").click();
  await stateIs("Ended");
  await button("Correct trial 1").click();
  await field("value").fill("0,5");
  await button("Save").click();
  await sees("Trial 1: value: 0.5");
  await sees("Expect 0.5 for value");
});

test("a comparison gives each measure its own chart, and says so if it has no study", async () => {
  await open("./#/compare");
  await sees("There is no study to compare");
  await open("./#/compare?study=gone");
  await sees("There is no study to compare");

  const study = await api("GET", "studies/slow/study");
  const axes = {
    a: { quality: "average precision", cost: "MACs" },
    b: { quality: "average precision", cost: "ms" },
    c: { quality: "negated error in pixels", cost: "MACs" },
  };
  await page.route(/studies\/[abc]\//, (route) => {
    const [name, part] = route.request().url().split("/").slice(-2);
    const progress = { improvements: [], front: [{ cost: 5, quality: 0.5 }] };
    return route.fulfill({
      json: part === "study" ? { ...study, name, axes: axes[name] } : progress,
    });
  });
  await open("./#/compare?study=a&study=b&study=c");
  await sees("These studies differ in what they measure");
  await card("Average precision against ms").getByRole("img", { name: "b against ms" }).waitFor();
  await card("Average precision against MACs")
    .getByRole("img", { name: /^a against/ })
    .waitFor();
  await card("Negated error in pixels against")
    .getByRole("img", { name: /^c against/ })
    .waitFor();
  assert.equal(await width(), 360);
});
