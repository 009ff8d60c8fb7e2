// What the pages say while a study waits, stalls and ends, and how they send changes.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { Lab } from "./lab.js";

const lab = new Lab();
const { page, errors, link, button, card, sees, stateIs } = await lab.newVisitor();
afterEach(() => assert.deepEqual(errors.splice(0), []));
after(() => lab.close());

test("a page that is left open sees a search end, and finds it again", async () => {
  await lab.start(["render", "patches", "--patches=600"]).finish();
  const words = ["search", "patches", "--max-macs=20000", "--out=a study"];
  const search = lab.start([...words, "--minutes=30"]);
  await page.goto(await search.url());
  await sees(/of 30:00; 29:\d\d left/);
  await page.locator(".tradeoff").waitFor();
  await card("The best model").getByText("test figures follow once").waitFor();

  const watching = await lab.newVisitor();
  const watcher = lab.start(["show", "a study"]);
  await watching.page.goto(await watcher.url());
  await watching.stateIs("Running elsewhere");
  assert.doesNotMatch(await watching.page.locator("main").innerText(), /not running|was stopped/);
  await watching.page.close();
  await watcher.stop();

  await page.getByLabel("Minutes").fill("0,01");
  page.once("dialog", (dialog) => dialog.dismiss());
  await button("Set stop conditions").click();
  await link("Individuals").click();
  await link("Study").click();
  await sees("of 30:00");
  await page.getByLabel("Minutes").fill("0,01");
  page.once("dialog", (dialog) => dialog.accept());
  await button("Set stop conditions").click();

  const printed = await search.finish();
  await page.waitForEvent("requestfailed");
  await stateIs("Finished");
  await sees("Finished, as its time is up");
  await card("The best model").getByRole("columnheader", { name: "Test" }).waitFor();
  assert.equal(await page.getByText("in flight").count(), 0);
  await page.getByText("Its report").click();
  assert.match(printed, /test: +average precision/);
  assert.equal(await page.locator(".report").textContent(), printed);
  assert.equal(await page.locator(".stat strong").nth(1).innerText(), printed.split(" ")[0]);
  assert.equal(await page.locator(".command").innerText(), `brood show '${lab.folder}/a study'`);
  await link("Individuals").click();
  await sees("The producer has not answered");

  const show = lab.start(["show", "a study"]);
  await stateIs("Read only");
  await link("Study").click();
  await page.getByText("Its report").click();
  await sees(/test: +average precision/);
  await show.stop();
  await stateIs("Offline");
  const resumed = lab.start(words);
  await stateIs("Running");
  await resumed.stop("SIGINT");
  await sees("Finished, as its process was told to stop");
});

let producer, router, routerUrl, url;
const sleeper = "--run=command=sh -c 'read task; sleep 600'";
const api = async (path) => (await page.request.get(`${url}/v1/${path}`)).json();

test("every page says that a study waits for a worker of its type", async () => {
  const parameters = { x: { type: "real", min: 0, max: 1 } };
  lab.write("walk.json", { problem: { name: "command", parameters }, algorithm: "sliding" });
  router = lab.start(["router", "--port=0"]);
  routerUrl = await router.url();
  lab.start(["worker", routerUrl, "bitvector"]);
  producer = lab.start(["producer", routerUrl, "walk.json", "--port=0"]);
  await page.goto((url = await producer.url()));
  for (const name of ["Study", "Populations", "Individuals", "Parameters", "Cluster"]) {
    await link(name).click();
    await stateIs("Waiting");
    await sees("The study waits, as no worker offers this type (command)");
  }
  assert.match(await page.locator(".command").innerText(), /--run 'command=YOUR_PROGRAM'$/);
});

test("a worker that yields stays listed, and one that crashes leaves no busy slot", async () => {
  const flags = ["command", sleeper, "--slots=2", "--name=desk", "--yield-to=mine"];
  const worker = lab.start(["worker", routerUrl, ...flags]);
  await sees("2 of 2 busy");
  await stateIs("Running");
  lab.write("mine", "");
  await card("Workers").getByText("yielding").waitFor();
  await sees(/The study waits, as .* given their machines up/);
  assert.equal(await card("Set aside").count(), 0);
  rmSync(join(lab.folder, "mine"));
  await sees("2 of 2 busy");

  await worker.stop("SIGKILL");
  await sees("2 more of command went to a worker that has fallen silent");
  await stateIs("Waiting");
  await sees("0 of 0 busy");
  assert.equal(await card("Workers").getByText("desk").count(), 0);
});

test("with the router down, the cluster page claims nothing of workers", async () => {
  await router.stop("SIGKILL");
  await sees("The study waits, as the router does not answer");
  await card("The router does not answer").waitFor();
  assert.equal(await card("Workers").count(), 0);
});

test("old figures are marked while a producer hangs, and are current again soon after", async () => {
  await link("Study").click();
  producer.signal("SIGSTOP");
  try {
    await sees("These figures are from");
    await button("Pause").click();
    await sees("The producer did not answer, so this may not have been done");
  } finally {
    producer.signal("SIGCONT");
  }
  await page.getByText("These figures are from").waitFor({ state: "detached" });
  await page.getByText("did not answer").waitFor({ state: "detached" });
  await page.request.patch(`${url}/v1/study`, { data: { paused: false } });
  await stateIs("Waiting");
});

test("a double click acts once", async () => {
  await button("Pause").dblclick({ delay: 150 });
  await stateIs("Paused");
  await page.waitForResponse(/v1\/study/);
  assert.equal((await api("study")).state, "paused");
  await page.goto(`${url}/#/populations/new`);
  await button("Add").dblclick();
  await card("Settings").waitFor();
  assert.equal((await api("populations")).populations.length, 2);
});

test("Resume takes the limit that is typed", async () => {
  await link("Study").click();
  await page.getByLabel("Minutes").fill("45");
  await button("Resume").click();
  await stateIs("Waiting");
  assert.equal((await api("study")).stop.minutes, 45);
  await page.request.patch(`${url}/v1/study`, { data: { stop: { minutes: null } } });
});

test("a proxy's error page keeps its status, and leaves the figures", async () => {
  await page.route("**/v1/**", (route) =>
    route.fulfill({ status: 502, contentType: "text/html", body: "<h1>Bad Gateway</h1>" }),
  );
  await button("Pause").click();
  await sees(/A proxy answered 502.*, so this may not have been done/);
  await sees(/does not answer. A proxy answered 502.* These figures are from/);
  await page.unroute("**/v1/**");
  await page.getByText("502").first().waitFor({ state: "detached" });
  await page.goto(`${url}/#/populations/2`);
});

test("a change that fails says so", async () => {
  await page.route("**/populations/2", (route) =>
    route.request().method() === "DELETE" ? route.abort() : route.continue(),
  );
  page.once("dialog", (dialog) => dialog.accept());
  await button("Remove").click();
  await card("Settings").getByText("The producer did not answer").waitFor();
});

test("what is typed during a save stays, and thousands may be set off", async () => {
  await link("Study").click();
  const { promise: typed, resolve } = Promise.withResolvers();
  await page.route("**/v1/study", (route) => typed.then(() => route.continue()), { times: 1 });
  await page.getByLabel("Evaluations").last().fill("12,500");
  await button("Set stop conditions").click();
  await page.getByLabel("Minutes").fill("77");
  resolve();
  await sees("of 12,500");
  await page.locator('[aria-busy="true"]').waitFor({ state: "detached" });
  assert.equal(await page.getByLabel("Minutes").inputValue(), "77");
  assert.deepEqual((await api("study")).stop, { minutes: null, evaluations: 12500, fitness: null });
});
