// A lab's pages, from the address that `brood serve` prints.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, test } from "node:test";
import { Lab } from "./lab.js";

const lab = new Lab();
after(() => lab.close());

test("the printed address logs in, and a study that was stopped while loading resumes", async (t) => {
  const holder = spawn("python", [join(import.meta.dirname, "../system/slow_data.py"), lab.folder]);
  t.after(() => holder.kill());
  await once(holder.stdout, "data");
  const url = await lab.start(["serve", "lab", "--port=0", "--data-root=.", "--workers=1"]).url();
  const { page, errors, link, button, sees } = await lab.newVisitor();
  await page.goto(url);
  await sees("There is no study yet");
  assert.doesNotMatch(page.url(), /token/);

  const problem = { name: "time_series", outputs: "y" };
  const study = { problem, data: "slow", stop: { evaluations: 1 } };
  await page.request.post(new URL("v1/studies", url).href, { data: { name: "slow", study } });
  await link("slow").click();
  await button("Stop").click();
  await sees("slow was stopped while it was loading");
  assert.equal(await page.getByLabel("Evaluations").inputValue(), "1");
  holder.kill();
  await page.getByLabel("Evaluations").fill("2");
  await button("Resume").click();
  await sees("it has made its 2 evaluations");
  assert.deepEqual(errors, []);
});
