// The pages of a study whose networks act in a simulator.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Lab } from "./lab.js";

const lab = new Lab();
const { page, errors, link, card, sees, width } = await lab.newVisitor();
after(() => lab.close());

test("the Study page draws the return against steps, and a champion's page one episode", async () => {
  const simulator = `python '${join(import.meta.dirname, "../../examples/two_lifters.py")}'`;
  const words = ["--simulator", simulator, "--steps=20000", "--workers=1", "--seed=1", "--out=s"];
  const { best } = JSON.parse(await lab.start(["search", ...words, "--json"]).finish());
  const url = await lab.start(["show", "s"]).url();

  await page.goto(url);
  await page.getByRole("img", { name: /Champion.* against Steps/ }).waitFor();
  await sees("of 20,000");
  await card("The best model").getByRole("columnheader", { name: "Test" }).waitFor();
  await link("Time").click();
  await page.getByRole("img", { name: /against Time/ }).waitFor();

  await page.goto(`${url}/#/individuals/${best.id}`);
  await page.getByRole("img", { name: "Observation 3, agent 1 against Step" }).waitFor();
  assert.equal(await card("One episode").getByRole("img").count(), 2 + 1 + 8);
  await page.setViewportSize({ width: 390, height: 800 });
  await page.reload();
  await page.getByRole("img", { name: "Action, agent 0 against Step" }).waitFor();
  assert.equal(await width(), 390);

  await page.goto(`${url}/#/individuals/1`);
  await sees("Metrics on the training split");
  await link("the contenders").waitFor();
  assert.deepEqual(errors, []);
});
