// The dashboard in Chromium, against a router, a producer and a worker.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { Lab, unzip } from "./lab.js";

const lab = new Lab();
const examples = join(import.meta.dirname, "../../examples");
const token = "opensesame";
let page, producer, routerUrl, url;
const errors = [];
/** What Chromium itself logs for a request that the test means to fail. */
let expected = /^$/;

const link = (name) => page.getByRole("link", { name, exact: true });
const button = (name) => page.getByRole("button", { name, exact: true });
const card = (heading) =>
  page.locator("section", { has: page.getByRole("heading", { name: heading }) });
const open = (path) => page.goto(`${url}/#/${path}`);
const api = async (path) => (await page.request.get(`${url}/v1/${path}`)).json();

function startProducer(port) {
  producer = lab.start(
    ["producer", routerUrl, "study.json", "--out=study", `--port=${port}`],
    token,
  );
  return producer.url();
}

function writeStudy(file, problem) {
  const study = {
    problem: { name: "ball_detector", max_macs: 20000, ...problem },
    algorithm: { name: "sliding", min_members: 2 },
    data: "patches",
    seed: 1,
  };
  writeFileSync(join(lab.folder, file), JSON.stringify(study));
}

/** Takes every file that the open individual's page offers, and gives their extensions. */
async function assertDownloadsAreExports(study) {
  await link("C for a robot").waitFor();
  const id = page.url().split("/").at(-1);
  const extensions = [];
  for (const offer of await page.locator("a[download]").all()) {
    const [download] = await Promise.all([page.waitForEvent("download"), offer.click()]);
    const name = download.suggestedFilename();
    const format = new URL(download.url()).searchParams.get("format");
    const exported = `individual-${id}.${format}`;
    await lab.start(["export", study, exported, `--individual=${id}`]).finish();
    const folder = join(lab.folder, `download-${study}`, format);
    await download.saveAs(join(folder, name));
    const files = name.endsWith(".zip") ? unzip(join(folder, name), folder).slice(0, -1) : [name];
    for (const file of files) {
      assert.deepEqual(readFileSync(join(folder, file)), readFileSync(join(lab.folder, file)));
      extensions.push(extname(file));
    }
  }
  return extensions;
}

before(async () => {
  await lab.start(["render", "patches", "--patches=600"]).finish();
  writeStudy("study.json");
  routerUrl = await lab.start(["router", "--port=0"], token).url();
  url = await startProducer(0);
  page = await lab.newPage();
  page.setDefaultTimeout(60_000);
  page.on(
    "console",
    (message) =>
      message.type() === "error" && !expected.test(message.text()) && errors.push(message.text()),
  );
  page.on("pageerror", (error) => errors.push(error.message));
  page.on(
    "request",
    (request) => request.url().includes("://127.0.0.1:") || errors.push(request.url()),
  );
  page.on("dialog", (dialog) => dialog.accept());
});
afterEach(() => {
  expected = /^$/;
  assert.deepEqual(errors.splice(0), []);
});
after(() => lab.close());

test("the login refuses a wrong token, and then leads to the page that was asked for", async () => {
  expected = /status of 401/;
  await open("cluster");
  await page.getByLabel("Token").fill("guess");
  await page.keyboard.press("Enter");
  await page.getByText("That is not this server's token").waitFor();
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Cluster" }).waitFor();
  assert.equal(await page.evaluate(() => document.cookie), "");
});

test("the cluster page says why tasks wait, and follows a worker that joins", async () => {
  await page.getByText("wait because no worker offers this type").waitFor();
  await page.getByText("put the token that you logged in with").waitFor();
  assert.equal(
    await page.locator(".command").innerText(),
    `BROOD_TOKEN=YOUR_TOKEN brood worker ${routerUrl}`,
  );
  lab.start(["worker", routerUrl, "--slots=1", "--name=<b>desk</b>"], token);
  await card("Workers").getByText("<b>desk</b>").waitFor();
});

test("the cluster page names a broken worker and the cause", async () => {
  const flags = ["--name=<i>old</i>", "--cache=/dev/null/cache"];
  const broken = lab.start(["worker", routerUrl, "time_series", ...flags], token);
  await card("Set aside").getByText("<i>old</i>").waitFor();
  await card("Set aside").getByText("cannot make /dev/null/cache").waitFor();
  await broken.stop();
  await card("Set aside").waitFor({ state: "detached" });
});

test("a population is added, changed and removed, and a wrong value is refused beside its field", async () => {
  expected = /status of 40[04]/;
  await link("Populations").click();
  await link("Add a population").click();
  await card("New population").getByLabel("Name").fill("<img src=x>");
  await button("Add").click();
  await page.getByRole("link", { name: "<img src=x>" }).waitFor();
  const field = card("Settings").getByLabel("Max members");
  await field.fill("many");
  await button("Save").click();
  assert.match(await field.locator("..").getByRole("alert").innerText(), /must be a whole number/);
  await field.fill("40");
  await button("Save").click();
  await page.getByText("Saved.").waitFor();
  assert.equal((await api("populations/2")).settings.max_members, 40);
  await card("Members").locator(".relative").first().waitFor();
  await button("Remove").click();
  await page.getByRole("link", { name: "<img src=x>" }).waitFor({ state: "detached" });
});

test("a filtered table survives a reload, and leads to an individual and on to its parent", async () => {
  await link("Individuals").click();
  await page.getByLabel("Made by").selectOption("crossover");
  await page.reload();
  await page.locator("tbody a").first().click();
  await page.getByText("A mutated crossover of").waitFor();
  const parent = page.locator(".lineage ul a").first();
  const name = await parent.locator("strong").innerText();
  await parent.click();
  await page.getByRole("heading", { name: new RegExp(`Individual ${name}\\b`) }).waitFor();
  assert.ok((await page.locator(".network li").count()) >= 3);
});

test("the study is extended and paused", async () => {
  await link("Study").click();
  await page.getByLabel("Minutes").fill("90");
  await button("Set stop conditions").click();
  await page.getByText("of 1:30:00").waitFor();
  await button("Pause").click();
  await page.getByText("0 in flight").waitFor();
  assert.equal((await api("study")).state, "paused");
});

test("a point of the front opens, by keyboard, an individual whose model downloads in every format", async () => {
  await page.reload();
  await page.locator(".tradeoff .front").last().focus();
  assert.ok((await page.locator('.tradeoff g [text-anchor="middle"]').count()) >= 2, "cost ticks");
  await page.keyboard.press("Enter");
  assert.deepEqual(await assertDownloadsAreExports("study"), [
    ".c",
    ".h",
    ".onnx",
    ".h5",
    ".tflite",
  ]);
  await link("What it gets wrong").click();
  await card("Precision against recall").locator("canvas").waitFor();
});

test("no page is wider than a phone, in the dark too", async () => {
  await page.setViewportSize({ width: 360, height: 700 });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await button("Switch between light and dark").click();
  assert.notEqual(await background(), light);
  for (const path of ["", "populations", "individuals", "individuals/3", "mistakes", "cluster"]) {
    await open(path);
    await page.reload();
    await page.locator("canvas, tbody").first().waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, path);
  }
  await page.setViewportSize({ width: 1200, height: 800 });
});

test("the page recovers by itself when the producer is killed and comes back", async () => {
  expected = /net::ERR_/;
  await open("");
  const { evaluations } = await api("study");
  await producer.stop("SIGKILL");
  await page.getByText("These figures are from").waitFor();
  await startProducer(new URL(url).port);
  await page.getByText("Running", { exact: true }).waitFor();
  await page.waitForFunction(
    (before) => Number(document.querySelectorAll(".stat strong")[1].textContent) > before,
    evaluations,
  );
  await page.goto("about:blank");
  await producer.stop();
});

test("a cascade's pages switch between its roles", async () => {
  writeStudy("cascade.json", { role: "cascade" });
  await lab.start(["search", "cascade.json", "--evaluations=8", "--out=cascade"]).finish();
  url = await lab.start(["show", "cascade"]).url();
  const { best, axes } = (await api("study")).roles.find(({ name }) => name === "positioner");
  await open("individuals");
  await link("Positioner").click();
  await page.getByRole("columnheader", { name: axes.quality }).waitFor();
  assert.equal(await page.locator("tbody a").first().innerText(), `#${best.id}`);
  await page.getByLabel("State").selectOption("failed");
  await page.getByText("None matches").waitFor();
  const csv = await link("Download CSV of all roles").getAttribute("href");
  const rows = await (await page.request.get(`${url}/${csv}`)).text();
  assert.ok(
    ["classifier", "preclassifier", "positioner"].every((role) => rows.includes(`,${role},`)),
  );
  await link("Study").click();
  await link(`#${best.id}`).first().click();
  await card("Metrics on the validation split").waitFor();
  await page.getByRole("heading", { name: `Individual #${best.id} best` }).waitFor();
  await link("What it gets wrong").click();
  await card("Furthest off").locator("circle").first().waitFor();
});

test("brood show draws a positioner's circles over its patches", async () => {
  writeStudy("positioner.json", { role: "positioner" });
  await lab.start(["search", "positioner.json", "--evaluations=2", "--out=positioner"]).finish();
  url = await lab.start(["show", "positioner"]).url();
  await open("mistakes");
  await page.waitForFunction(() => document.querySelector(".pictures img")?.naturalWidth === 32);
  assert.equal(await page.locator(".pictures figure").first().locator("circle").count(), 2);
  await page.getByText("Read only").waitFor();
});

test("fitness is plotted against each parameter, whatever it is called", async () => {
  const study = JSON.parse(readFileSync(join(examples, "walk.json")));
  study.problem.parameters["<b>Time</b>"] = { type: "flag" };
  writeFileSync(join(lab.folder, "walk.json"), JSON.stringify(study));
  const run = `--run=command=python '${join(examples, "walk.py")}'`;
  await lab.start(["search", "walk.json", "--out=walk", "--seed=1", run]).finish();
  url = await lab.start(["show", "walk"]).url();
  await open("");
  await link("Parameters").click();
  await card("<b>Time</b>").locator("canvas").waitFor();
  assert.equal(await page.locator("canvas").count(), 8);
  assert.match(await card("gait").innerText(), /best at (shuffle|march|run)/);
  await page.getByText(/for a sample of \d+ of the 1,000 individuals/).waitFor();
  // By the program's formula these two have 96% of the variance, and the flag is never read.
  const shares = await card("Importance").getByRole("listitem").allInnerTexts();
  const shareOf = (name) =>
    parseInt(
      shares
        .find((text) => text.startsWith(name))
        .split("\n")
        .at(-1),
    );
  assert.ok(shareOf("stride") > 25 && shareOf("damping") > 25, shares.join());
  assert.ok(shareOf("<b>Time</b>") < 3 && shareOf("lean[0]") < 3, shares.join());
  await link("Populations").click();
  await card("Members").getByRole("link", { name: /^#/ }).first().click();
  await page.getByText("Drawn by the strategy").waitFor();
});

for (const [name, drawing, pool] of [
  ["double-pole-esp", "The cart", "neuron 5"],
  ["prey-capture", "The chase", "agent 3, neuron 10"],
]) {
  test(`${name} plays, pauses and scrubs, and shows its subpopulations`, async () => {
    const flags = [`--out=${name}`, "--seed=1", "--evaluations=1100"];
    await lab.start(["search", join(examples, `${name}.json`), ...flags]).finish();
    url = await lab.start(["show", name]).url();
    await open("individuals/7");
    const picture = () => page.getByRole("img", { name: drawing }).innerHTML();
    const start = await picture();
    await button("Play").click();
    await page.waitForFunction(() => document.querySelector(".replay input").value > 1);
    await page.getByLabel("Step").fill("1");
    await button("Play").waitFor();
    assert.notEqual(await picture(), start);
    await page.getByLabel("Step").fill("0");
    assert.equal(await picture(), start);
    await assertDownloadsAreExports(name);
    await link("Populations").click();
    await page.getByText("The members are neurons").waitFor();
    await page.getByRole("link", { name: pool }).click();
    await card("Fitness").locator("canvas").waitFor();
  });
}

test("a replay reaches the end of a balance of 100,000 steps, and its slider stays", async () => {
  await lab
    .start(["search", join(examples, "double-pole-esp.json"), "--out=balanced", "--seed=1"])
    .finish();
  url = await lab.start(["show", "balanced"]).url();
  await open(`individuals/${(await api("study")).best.id}`);
  await button("Play").click();
  const part = page.waitForResponse(/from=97500/);
  await page.getByLabel("Step").fill("99000");
  const force = (await (await part).json()).frames[1500][6].toFixed(1);
  await page.getByText(new RegExp(`1980.00 s of 2000.00 s .* ${force} N`)).waitFor();
  assert.equal(await page.getByLabel("Step").inputValue(), "99000");
});

test("a forecaster shows its graph, its forecast against the truth, and the islands", async () => {
  const rows = Array.from({ length: 3000 }, (_, row) => `${Math.sin(row / 9)},${row % 4}`);
  writeFileSync(join(lab.folder, "log.csv"), ["<b>level</b>,phase", ...rows].join("\n"));
  const study = { problem: { name: "time_series", outputs: ["<b>level</b>"] }, data: "log.csv" };
  writeFileSync(join(lab.folder, "series.json"), JSON.stringify(study));
  await lab.start(["search", "series.json", "--out=series", "--evaluations=150"]).finish();
  url = await lab.start(["show", "series"]).url();
  await open("populations");
  await card("Islands").getByRole("link").first().waitFor();
  assert.equal(await card("Islands").getByRole("link").count(), 100);
  await card("Islands").getByRole("link").first().press("Enter");
  await card("Graph").getByText("phase").waitFor();
  assert.equal(await card("Graph").getByText("<b>level</b>").count(), 2);
  await card("Forecast against truth").locator("canvas").waitFor();
  const later = page.waitForResponse(/view\?name=forecast&file=0&from=100/);
  await page.getByLabel("First row").fill("100");
  assert.equal((await (await later).json()).rows[0], 2100 + 100 + 2);
  const slider = await page.getByLabel("First row").boundingBox();
  await page.mouse.move(slider.x + 10, slider.y + slider.height / 2);
  await page.mouse.down();
  await page.mouse.move(slider.x + slider.width / 10, slider.y + slider.height / 2);
  const held = await page.getByLabel("First row").inputValue();
  await page.waitForResponse(/v1\/study/);
  await page.waitForResponse(/v1\/study/);
  assert.equal(await page.getByLabel("First row").inputValue(), held);
  await page.mouse.up();
  await assertDownloadsAreExports("series");
});

test("under another algorithm it shows no islands, and that algorithm's origins", async () => {
  const study = JSON.parse(readFileSync(join(lab.folder, "series.json")));
  writeFileSync(
    join(lab.folder, "sliding.json"),
    JSON.stringify({ ...study, algorithm: "sliding" }),
  );
  await lab.start(["search", "sliding.json", "--out=sliding", "--evaluations=2"]).finish();
  url = await lab.start(["show", "sliding"]).url();
  await open("populations");
  await card("Members").waitFor();
  assert.equal(await card("Islands").count(), 0);
  await link("Individuals").click();
  assert.deepEqual(await page.getByLabel("Made by").locator("option").allInnerTexts(), [
    "any",
    "random",
    "clone",
    "crossover",
    "migration",
    "import",
    "inherited",
  ]);
});

test("a failed individual shows why, as text", async () => {
  const failing = `--run=ball_detector=sh -c 'echo "<script>oops</script>" >&2'`;
  await assert.rejects(
    lab.start(["search", "study.json", "--evaluations=1", "--out=failed", failing]).finish(),
  );
  url = await lab.start(["show", "failed"]).url();
  await open("");
  await link("See why").click();
  await link("#1").first().click();
  assert.match(await card("Why it failed").innerText(), /<script>oops<\/script>/);
});
