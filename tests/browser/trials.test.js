import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Lab } from "./lab.js";

const lab = new Lab();
after(() => lab.close());

test("a person enters, corrects and strikes out trials on a phone", async () => {
  const study = join(import.meta.dirname, "../../examples/robot.json");
  const url = await lab.start(["search", study, "--by-hand", "--seed=1"]).url();
  const { page, errors, link, button, card, sees } = await lab.newVisitor({
    viewport: { width: 375, height: 700 },
  });
  await page.goto(url);
  await link("Trials").click();
  for (let id = 1; id <= 9; id++) {
    await button("Next trial").click();
    await page.getByRole("heading", { name: `Trial ${id}` }).waitFor();
    await page.getByLabel("value").fill(id === 1 ? "51" : `0,${50 + id}`);
    await button(id === 9 ? "It failed" : "Save").click();
    await sees(`Trial ${id}:`);
  }
  await button("Correct trial 1").click();
  await page.getByLabel("value").fill("fast");
  await button("Save").click();
  await sees("which is no number");
  await page.getByLabel("value").fill("0.51");
  await button("Save").click();
  await sees("Trial 1: value: 0.51");
  await button("Correct trial 2").click();
  await button("Strike out").click();
  await sees("Trial 2: struck out");
  await sees("8 of 80 done");
  await card("Recommended").getByText("stride").waitFor();
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 375);

  await link("Parameters").click();
  await card("Importance").waitFor();
  assert.equal(await card("Importance").getByRole("listitem").count(), 4);
  assert.deepEqual(errors, []);
});
