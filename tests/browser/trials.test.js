import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { Lab } from "./lab.js";

const lab = new Lab();
const phone = { viewport: { width: 375, height: 700 }, hasTouch: true };
const { page, errors, link, button, card, sees, width } = await lab.newVisitor(phone);
afterEach(() => assert.deepEqual(errors.splice(0), []));
after(() => lab.close());

const study = join(import.meta.dirname, "../../examples/robot.json");
const search = lab.start(["search", study, "--by-hand", "--seed=1", "--evaluations=60"]);
const url = await search.url();
const api = async (method, path, data) =>
  (await page.request.fetch(`${url}/v1/${path}`, { method, data })).json();
const field = () => page.getByLabel("value", { exact: true });

test("a study by hand opens on its trials, where a person enters, corrects and strikes them out", async () => {
  await page.goto(url);
  for (let id = 1; id <= 3; id++) {
    await button("Next trial").click();
    await page.getByRole("heading", { name: `Trial ${id}` }).waitFor();
    assert.equal(await field().getAttribute("inputmode"), "decimal");
    await field().fill(id === 1 ? "51" : `0,${50 + id}`);
    await button("Save").click();
    await sees(`Trial ${id}:`);
  }
  await button("Correct trial 1").click();
  await field().fill("fast");
  await button("Save").click();
  await sees("which is no number");
  await field().fill("0.51");
  await page.getByText("which is no number").waitFor({ state: "detached" });
  await button("±").click();
  await button("Save").click();
  await sees("Trial 1: value: -0.51");
  await button("Correct trial 2").click();
  await button("Strike out").click();
  await sees("Trial 2: struck out");
  await sees("2 of 60 done");
  assert.equal(await width(), 375);
});

test("two trials give a recommendation with its metric, and no interval", async () => {
  const { recommended } = await api("GET", "recommendation");
  await sees(/Expect \S+ for value on average. That is a guess/);
  await sees(recommended.trials === 0 ? "have never been tried" : "have been tried once");
  assert.doesNotMatch(await card("Recommended").innerText(), /confidence/);
});

test("parameters have every digit, and a double tap marks one trial", async () => {
  const stride = 0.0200000123456;
  await api("POST", "trials", { parameters: { stride } });
  await api("POST", "trials", {});
  await card("Trial 4").getByText(String(stride)).waitFor();
  const failed = card("Trial 4").getByRole("button", { name: "It failed" });
  await card("Trial 5").waitFor();
  await failed.click({ trial: true });
  const { x, y } = await failed.boundingBox();
  await page.touchscreen.tap(x + 5, y + 5);
  // The page's clock stands, so the second tap is as quick as a finger's on any machine.
  await page.evaluate(() => {
    const now = performance.now();
    performance.now = () => now;
  });
  await card("Trial 4").waitFor({ state: "detached" });
  await page.touchscreen.tap(x + 5, y + 5);
  await page.reload();
  await sees("Trial 4: failed");
  assert.deepEqual(
    (await api("GET", "trials")).open.map(({ id }) => id),
    [5],
  );
});

test("a trial that is struck out is no failure on any page", async () => {
  await page.goto(`${url}/#/individuals`);
  await page.getByRole("row", { name: /#2 struck out/ }).waitFor();
  await page.getByLabel("State").selectOption("failed");
  await sees("1 to 1 of 1");
  assert.equal((await api("GET", "failures")).read, 1);
  await link("Parameters").click();
  await sees("The 1 that failed");
});

test("every trial is listed, and the last can be corrected beside the recommendation", async () => {
  await api("POST", "trials/5", { result: 0.5 });
  for (let id = 6; id <= 60; id++) {
    const parameters = { stride: 0.02 + ((id * 7) % 60) / 600, rate: 1.5 + ((id * 13) % 60) / 20 };
    await api("POST", "trials", { parameters });
    await api("POST", `trials/${id}`, { result: 10 * parameters.stride + (id % 5) / 100 });
  }
  await link("Trials").click();
  await button("Next trial").click();
  await field().fill("99");
  await button("Save").click();
  await sees("This study has finished, as it has made its 60 evaluations");
  await button("Correct trial 61").click();
  await field().fill("0.99");
  await button("Save").click();
  await sees("Trial 61: value: 0.99");
  await sees("Trial 1: value");
  await card("Recommended").getByText("with 95% confidence").waitFor();

  await link("Parameters").click();
  await card("Importance").waitFor();
  assert.match(await card("Importance").getByRole("listitem").first().innerText(), /^stride/);
  assert.equal(await width(), 375);
  search.signal("SIGINT");
  assert.match(await search.finish(), /^60 evaluations/);
});
